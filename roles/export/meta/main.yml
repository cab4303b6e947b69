---
galaxy_info:
  author: Contributors to Roost
  description: Write a project as a plain DAGMan workflow
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies:
  - role: roost.matlab.roost
  - role: roost.matlab.app
