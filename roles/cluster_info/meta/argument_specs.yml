---
argument_specs:
  main:
    short_description: Say what the cluster offers
    description: The role C(roost.matlab.roost) lists the variables.
    options: {}
