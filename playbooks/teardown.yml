---
- name: Stop the personal pool
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.personal_pool
      personal_pool_state: stopped
      when: roost_personal_pool | bool
