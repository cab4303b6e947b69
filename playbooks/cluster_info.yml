---
- name: Say what the cluster offers
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.cluster_info
      when: inventory_hostname == roost_submit_host
