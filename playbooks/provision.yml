---
- name: Provision the site's machines
  ansible.builtin.import_playbook: provision/machines.yml

- name: Provision the submit hosts
  ansible.builtin.import_playbook: provision/submit_hosts.yml
