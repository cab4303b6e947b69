---
- name: Make the pool, and install the Runtime
  ansible.builtin.import_playbook: ../../playbooks/provision.yml

- name: Run the scenarios compiled
  ansible.builtin.import_playbook: scenarios.yml
  vars:
    roost_default_runtime: compiled

- name: Run the scenarios on full MATLAB
  ansible.builtin.import_playbook: scenarios.yml
  vars:
    roost_default_runtime: licensed

- name: Run the binary
  ansible.builtin.import_playbook: project.yml
  vars:
    roost_project: "{{ scenario_root }}/molecule/licensed/binary"
    roost_default_runtime: compiled
