---
- name: Say where a project stands
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.status
      when: inventory_hostname == roost_submit_host
