---
argument_specs:
  main:
    short_description: Write a project as a plain DAGMan workflow
    description: The role C(roost.matlab.roost) lists the variables.
    options: {}
