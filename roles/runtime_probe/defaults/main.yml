---
runtime_probe_period: 20
runtime_probe_timeout: 10
runtime_probe_config_dir: /etc/condor/config.d
