---
galaxy_info:
  author: Contributors to Roost
  description: Write a first roost.yml for a folder of MATLAB code
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies:
  - role: roost.matlab.roost
