---
- name: Check the settings
  ansible.builtin.import_tasks: preflight.yml

# Included, not imported, so that Ansible looks for awx.awx only once it is known to be there.
- name: Make the objects in AWX
  ansible.builtin.include_tasks: objects.yml
