---
- name: Build the apps
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.app
      when: inventory_hostname == roost_submit_host
