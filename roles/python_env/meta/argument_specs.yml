---
argument_specs:
  main:
    short_description: Make Roost's own Python environment on a submit host
    description: It lies in C(roost_home), needs no root, and is remade when the pool is upgraded.
    options:
      python_env_htcondor:
        description: A pip requirement to use in place of the one that Roost derives from C(condor_version).
        type: str
