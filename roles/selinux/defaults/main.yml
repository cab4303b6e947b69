---
selinux_htcondor_module: /usr/share/condor/htcondor.pp
selinux_runtime_paths: "{{ roost_mounts | map(attribute='path') | list }}"
selinux_denial_hours: 24
