---
- name: Write a project as a plain DAGMan workflow
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.export
      when: inventory_hostname == roost_submit_host
