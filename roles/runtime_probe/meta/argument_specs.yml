---
argument_specs:
  main:
    short_description: Have HTCondor workers advertise the runtimes that they can load
    description:
      - Follows C(roost_runtimes). It becomes root, and does nothing on a host without HTCondor.
      - A worker refuses Roost's jobs for a runtime that it cannot load. Its policy for other jobs stays as it is.
    options:
      runtime_probe_period:
        description: Seconds between two checks.
        type: int
        default: 20
      runtime_probe_timeout:
        description: Seconds after which a runtime that has not answered is withdrawn.
        type: int
        default: 10
      runtime_probe_config_dir:
        description: HTCondor's C(LOCAL_CONFIG_DIR).
        type: str
        default: /etc/condor/config.d
