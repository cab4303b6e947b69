---
argument_specs:
  main:
    short_description: Let HTCondor and its jobs work under SELinux
    description:
      - Loads HTCondor's policy module and Roost's own, and explains recent denials. It becomes root.
      - It never changes SELinux's mode, and does nothing where SELinux is off.
    options:
      selinux_htcondor_module:
        description: The module that HTCondor's package ships, which makes its domains permissive. Empty loads none.
        type: str
        default: /usr/share/condor/htcondor.pp
      selinux_runtime_paths:
        description: Where the NFS shares with runtimes are mounted. The default is the paths of C(roost_mounts).
        type: list
        elements: str
      selinux_denial_hours: &hours
        description: How far to look back for denials.
        type: float
        default: 24
  explain:
    short_description: Explain what SELinux has denied to HTCondor and its jobs
    description: Changes nothing. It becomes root.
    options:
      selinux_denial_hours: *hours
