---
- name: Validate
  ansible.builtin.import_playbook: validate.yml
  tags: [always]

- name: Provision
  ansible.builtin.import_playbook: provision.yml
  tags: [provision]

- name: Build
  ansible.builtin.import_playbook: build.yml
  tags: [build]

- name: Run
  ansible.builtin.import_playbook: run.yml
  tags: [run]
