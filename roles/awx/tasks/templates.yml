---
- name: templates | Have the inventory follow the repository
  awx.awx.inventory_source:
    name: "{{ awx_name }}: inventory"
    organization: "{{ awx_organization }}"
    inventory: "{{ awx_name }}"
    source: scm
    source_project: "{{ awx_name }}"
    source_path: "{{ awx_inventory_path }}"
    execution_environment: "{{ awx_name if 'id' in __awx_environment else omit }}"
    overwrite: true
    overwrite_vars: true
    update_on_launch: true

- name: templates | Have the job templates
  vars:
    __template: "{{ __awx_templates[item] }}"
    __survey:
      name: "{{ item }}"
      description: ""
      spec: "{{ __template['questions'] | map('extract', __awx_questions) }}"
  awx.awx.job_template:
    name: "{{ awx_name }}: {{ item }}"
    description: "{{ __template['description'] }}"
    organization: "{{ awx_organization }}"
    project: "{{ awx_name }}"
    inventory: "{{ __awx_inventory['id'] | string }}"  # the module would look for a name in every organization
    playbook: "{{ [awx_playbook_folder, __template['playbook']] | path_join | normpath }}"
    job_tags: "{{ __template['tags'] }}"
    job_type: run
    ask_job_type_on_launch: true
    credentials: "{{ awx_credentials }}"
    extra_vars: "{{ __awx_extra_vars }}"
    # Roost locks a project itself. Package managers on the hosts would get in each other's way.
    allow_simultaneous: "{{ item != 'provision' }}"
    survey_enabled: "{{ __template['questions'] is truthy }}"
    survey_spec: "{{ __survey if __template['questions'] else omit }}"
  loop: "{{ __awx_templates | list }}"
  register: __awx_made_templates
