---
- name: Provision the submit hosts
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.personal_pool
      when: roost_personal_pool | bool
    - role: roost.matlab.python_env
    - role: roost.matlab.runtime
