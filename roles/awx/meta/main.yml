---
galaxy_info:
  author: Contributors to Roost
  description: Set up AWX to run a project
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
