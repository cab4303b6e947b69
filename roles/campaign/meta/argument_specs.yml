---
argument_specs:
  main:
    short_description: Run a project's campaigns and verify their results
    description: Follows C(roost_campaigns). The role C(roost.matlab.roost) lists the variables.
    options: {}
