---
- name: project | Have the execution environment
  awx.awx.execution_environment:
    name: "{{ awx_name }}"
    organization: "{{ awx_organization }}"
    image: "{{ awx_image }}"
    credential: "{{ awx_image_credential | default(omit, true) }}"
  when: awx_image is truthy
  register: __awx_environment

# This waits for the first sync, since AWX accepts only templates whose playbooks it has seen.
- name: project | Have the project
  awx.awx.project:
    name: "{{ awx_name }}"
    organization: "{{ awx_organization }}"
    scm_type: git
    scm_url: "{{ awx_scm_url }}"
    scm_branch: "{{ awx_scm_branch | default('', true) }}"
    scm_update_on_launch: true
    credential: "{{ awx_scm_credential | default(omit, true) }}"
    default_environment: "{{ awx_name if 'id' in __awx_environment else omit }}"
  register: __awx_project

- name: project | Have the inventory
  awx.awx.inventory:
    name: "{{ awx_name }}"
    organization: "{{ awx_organization }}"
    kind: ""  # left out, it would count as a change in every check
  register: __awx_inventory
