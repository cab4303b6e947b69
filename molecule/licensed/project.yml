---
- name: Validate
  ansible.builtin.import_playbook: ../../playbooks/validate.yml

- name: Build
  ansible.builtin.import_playbook: ../../playbooks/build.yml

- name: Run
  ansible.builtin.import_playbook: ../../playbooks/run.yml
