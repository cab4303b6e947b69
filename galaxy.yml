---
namespace: roost
name: matlab
version: 0.1.0
description: From bare machines to checked answers, for MATLAB work on HTCondor and Slurm
readme: README.md
authors: [Contributors to Roost]
license: [GPL-3.0-or-later]
tags: [tools, infrastructure, matlab, octave, htcondor, slurm, hpc]
# Galaxy insists on an address, and the project has no public one. Names in .invalid never resolve.
repository: https://no-public-address.invalid/
dependencies: {}
# What only a checkout needs.
build_ignore:
  - .*
  - "*/.*"
  - "*roost-reports"
  - Makefile
  - ansible.cfg
  - collections
  - dist
  - execution-environment.yml
  - molecule
  - pyproject.toml
  - requirements*
  - site.yml
  - tests
  - tools
  - window_overlap  # the demo's results, in a clone at ~/roost
