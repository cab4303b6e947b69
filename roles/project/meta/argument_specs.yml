---
argument_specs:
  main:
    short_description: Read and validate a project
    description: Reads C(roost.yml) in C(roost_project). The role C(roost.matlab.roost) lists the variables.
    options:
      project_validate:
        description: Whether to check the apps, the campaigns and their files, and not only to read them.
        type: bool
        default: true
      project_required:
        description: Whether a C(roost.yml) that is missing or malformed stops the play.
        type: bool
        default: true
