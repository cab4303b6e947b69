---
__runtime_mount_nfs: >-
  {{ runtime_mount_mounts | map(attribute='fstype', default='nfs') | intersect(['nfs', 'nfs4']) is truthy }}
