---
# In check mode an object that would be made has no id, so the modules cannot find it. What needs it is left out.
- name: objects | Talk to AWX
  module_defaults:
    group/awx.awx.controller:
      controller_host: "{{ awx_host | default(omit, true) }}"
      controller_oauthtoken: "{{ awx_token | default(omit, true) }}"
      controller_username: "{{ awx_username | default(omit, true) }}"
      controller_password: "{{ awx_password | default(omit, true) }}"
      validate_certs: "{{ awx_validate_certs | default(omit) }}"
  block:
    - name: objects | Have the project and the inventory
      ansible.builtin.import_tasks: project.yml

    - name: objects | Have what stands on them
      ansible.builtin.import_tasks: templates.yml
      when: "'id' in __awx_project and 'id' in __awx_inventory"

    - name: objects | Have the workflow
      ansible.builtin.import_tasks: workflow.yml

- name: objects | Say what check mode could not look at
  ansible.builtin.debug:
    msg: Once the objects above exist, a run would see to the inventory source, the templates and the workflow's steps.
  when: __awx_approval is skipped
