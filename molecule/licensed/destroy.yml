---
- name: Stop the pool
  ansible.builtin.import_playbook: ../../playbooks/teardown.yml

- name: Destroy
  hosts: roost_submit
  gather_facts: false
  tasks:
    - name: Remove the scenario's folder
      ansible.builtin.file:
        path: "{{ scenario_work }}"
        state: absent
