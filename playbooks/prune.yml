---
- name: Delete a project's superseded and rejected results
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.prune
      when: inventory_hostname == roost_submit_host
