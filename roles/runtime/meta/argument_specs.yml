---
argument_specs:
  main:
    short_description: Make sure that the runtimes are there
    description: Follows C(roost_runtimes). The role C(roost.matlab.roost) lists the variables.
    options: {}
