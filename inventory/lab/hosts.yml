---
# A lab that builds its own pool from bare machines, and has a NAS. docs/site.md explains it.
roost_manager:
  hosts:
    head.lab.example:
roost_submit:
  hosts:
    head.lab.example:
roost_storage:
  hosts:
    head.lab.example:
roost_build:
  hosts:
    workstation.lab.example:
roost_workers:
  hosts:
    node[01:04].lab.example:
