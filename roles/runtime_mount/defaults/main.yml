---
runtime_mount_mounts: >-
  {{ __roost_storage_duties['mounts'] if inventory_hostname in roost_storage_hosts else roost_mounts }}
runtime_mount_timeout: 10
