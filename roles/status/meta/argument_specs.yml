---
argument_specs:
  main:
    short_description: Say where a project stands
    description: The role C(roost.matlab.roost) lists the variables.
    options: {}
