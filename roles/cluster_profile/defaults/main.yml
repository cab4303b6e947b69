---
cluster_profile_dir: ~/roost-profiles
cluster_profile_name: Cluster
cluster_profile_workers: 32
cluster_profile_matlab_root: >-
  {{ roost_runtimes | dict2items | map(attribute='value') | selectattr('engine', 'defined')
     | selectattr('engine', 'eq', 'matlab') | map(attribute='root') | first | default('') }}
cluster_profile_job_storage: "/home/{user}/matlab-jobs"
cluster_profile_login_host: "{{ ansible_host | default(inventory_hostname) }}"
cluster_profile_properties: {}
cluster_profile_plugin: ""
cluster_profile_hpc_pack: {}
cluster_profile_validate: true
