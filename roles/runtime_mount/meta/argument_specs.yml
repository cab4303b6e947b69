---
argument_specs:
  main:
    short_description: Mount the shares that hold the runtimes
    description: Now and at every boot, on the Debian and RHEL families. It becomes root, if there is any to mount.
    options:
      runtime_mount_mounts:
        description:
          - The shares. Each has C(src) and C(path), and may have C(fstype) and C(opts).
          - The default is C(roost_mounts). A storage host leaves out its own tree, and mounts a NAS with write access.
        type: list
        elements: dict
      runtime_mount_timeout:
        description: The seconds that a server has for each answer.
        type: float
        default: 10
