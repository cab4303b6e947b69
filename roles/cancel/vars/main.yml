---
# A roost.yml may use a variable that only the run was given. Its workspace is then found by its folder.
__cancel_lacks_variable: "{{ roost_project is truthy and (__roost_project | to_json) is undefined }}"
__cancel_project: >-
  {{ {'folder': roost_project, 'name': roost_project_name | default('', true) | string}
     if __cancel_lacks_variable else __roost_project }}
__cancel_unreadable: >-
  {{ __project_file['msg']
     | default('roost.yml uses a variable that is not defined.' if __cancel_lacks_variable else '') }}
