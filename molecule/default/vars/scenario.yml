---
scenario_folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
# Not inside that folder, which the account that runs root's jobs may not enter.
roost_home: /var/tmp/roost-molecule-{{ (scenario_folder | hash('sha1'))[:8] }}
roost_run_as: "{{ 'nobody' if lookup('ansible.builtin.pipe', 'id -u') == '0' else '' }}"
roost_report_dir: "{{ scenario_folder }}/reports"
