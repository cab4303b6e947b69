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
      runtime_probe_period: 3  # w2 keeps the default
    w2:
      htcondor_source: project
