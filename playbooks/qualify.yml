---
- name: Qualify the workers
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.qualify
      when: inventory_hostname == roost_submit_host
