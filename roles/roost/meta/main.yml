---
galaxy_info:
  author: Contributors to Roost
  description: The variables that all of Roost's roles share
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
