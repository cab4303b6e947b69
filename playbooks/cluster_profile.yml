---
- name: Make the site's MATLAB Parallel Server profiles
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.cluster_profile
      when: inventory_hostname == roost_submit_host
