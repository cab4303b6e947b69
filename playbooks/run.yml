---
- name: Run the campaigns
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.campaign
      when: inventory_hostname == roost_submit_host
