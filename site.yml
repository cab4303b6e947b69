---
- name: Take the inventory from bare machines to checked answers
  ansible.builtin.import_playbook: playbooks/site.yml
