---
galaxy_info:
  author: Contributors to Roost
  description: Install and secure an HTCondor pool
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
