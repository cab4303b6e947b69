---
scenario_folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
# Not inside that folder, which the account that runs root's jobs may not enter.
scenario_work: /var/tmp/roost-molecule-{{ (scenario_folder | hash('sha1'))[:8] }}
scenario_root: "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}"
scenario_matlab: "{{ lookup('ansible.builtin.env', 'ROOST_TEST_MATLAB', default=undef()) }}"
scenario_release: "{{ lookup('ansible.builtin.env', 'ROOST_TEST_RELEASE', default=undef()) }}"
scenario_update: "{{ lookup('ansible.builtin.env', 'ROOST_TEST_UPDATE', default='0') }}"

roost_home: "{{ scenario_work }}/home"
roost_run_as: "{{ 'nobody' if lookup('ansible.builtin.pipe', 'id -u') == '0' else '' }}"
roost_project_name: "{{ roost_project | basename }}-{{ roost_default_runtime }}"
roost_report_dir: "{{ scenario_folder }}/reports/{{ roost_project_name }}"
roost_accept_matlab_license: "{{ lookup('ansible.builtin.env', 'ROOST_TEST_ACCEPT_LICENSE', default='false') }}"
roost_build_matlab: "{{ scenario_matlab }}"
roost_runtimes:
  compiled:
    release: "{{ scenario_release }}"
    update: "{{ scenario_update }}"
    prefix: "{{ scenario_work }}/runtime"
    installer: "{{ lookup('ansible.builtin.env', 'ROOST_TEST_INSTALLER', default=undef()) }}"
  licensed: {engine: matlab, root: "{{ scenario_matlab }}", seats: 1}
