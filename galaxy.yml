---
namespace: roost
name: matlab
version: 0.1.0
description: From bare machines to checked answers, for MATLAB work on HTCondor and Slurm
readme: README.md
authors: [Contributors to Roost]
license: [GPL-3.0-or-later]
tags: [tools, infrastructure, matlab, octave, htcondor, slurm, hpc]
repository: ""
dependencies: {}
build_ignore:
  - .*
  - collections
  - molecule
  - roost-reports
  - tests
  - tools
