---
# An account that may use sudo on every host.
ansible_user: admin

# Add the pool's secret with:
#   openssl rand -hex 32 | ansible-vault encrypt_string --stdin-name htcondor_secret >>group_vars/all.yml

# Read MathWorks' terms, and then set this to true.
roost_accept_matlab_license: false
roost_runtimes:
  R2025b: {update: 2, prefix: /shared/MATLAB_Runtime}
roost_default_runtime: R2025b
roost_build_matlab: /usr/local/MATLAB/R2025b

# Without this, the host in roost_storage would export the runtimes itself.
roost_mounts:
  - {src: "nas.lab.example:/vol/software", path: /shared}

# The account on the submit host that owns the jobs.
roost_run_as: alice
