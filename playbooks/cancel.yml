---
- name: Stop a project's jobs
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.cancel
      when: inventory_hostname == roost_submit_host
