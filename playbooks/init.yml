---
- name: Write a first roost.yml for a folder of MATLAB code
  hosts: localhost
  gather_facts: false
  roles:
    - role: roost.matlab.init
