---
- name: Converge the storage host
  hosts: roost_storage
  gather_facts: false
  roles: [roost.matlab.runtime_export]

- name: Converge the worker
  hosts: roost_workers
  gather_facts: false
  roles: [roost.matlab.runtime_mount, roost.matlab.selinux]
