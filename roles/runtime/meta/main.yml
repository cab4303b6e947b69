---
galaxy_info:
  author: Contributors to Roost
  description: Make sure that the runtimes are there
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies:
  - role: roost.matlab.roost
