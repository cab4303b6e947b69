---
argument_specs:
  main:
    short_description: Delete a project's superseded and rejected results
    description: The role C(roost.matlab.roost) lists the variables.
    options: {}
