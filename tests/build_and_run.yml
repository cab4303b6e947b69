---
- name: Build
  ansible.builtin.import_playbook: ../playbooks/build.yml

- name: Run
  ansible.builtin.import_playbook: ../playbooks/run.yml
