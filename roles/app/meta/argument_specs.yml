---
argument_specs:
  main:
    short_description: Build a project's apps
    description: Follows C(roost_apps). The role C(roost.matlab.roost) lists the variables.
    options: {}
