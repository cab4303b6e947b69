---
argument_specs:
  main:
    short_description: Read and validate a project
    description: Reads C(roost.yml) in C(roost_project). The role C(roost.matlab.roost) lists the variables.
    options: {}
