---
galaxy_info:
  author: Contributors to Roost
  description: Make a site's MATLAB Parallel Server profiles
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies:
  - role: roost.matlab.roost
