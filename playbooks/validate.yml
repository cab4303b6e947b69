---
- name: Validate the project
  hosts: roost_submit
  gather_facts: false
  any_errors_fatal: true
  roles:
    - role: roost.matlab.project
