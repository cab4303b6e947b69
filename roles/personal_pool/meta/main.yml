---
galaxy_info:
  author: Contributors to Roost
  description: Run a private HTCondor pool or Slurm on loopback
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies:
  - role: roost.matlab.roost
