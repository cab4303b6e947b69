---
argument_specs:
  main:
    short_description: Stop a project's jobs
    description: The role C(roost.matlab.roost) lists the variables.
    options: {}
