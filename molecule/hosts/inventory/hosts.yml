---
roost_manager:
  hosts:
    manager:
roost_storage:
  hosts:
    manager:
roost_submit:
  hosts:
    ap:
roost_workers:
  hosts:
    w1:
    w2:
      htcondor_source: project
