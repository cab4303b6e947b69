---
argument_specs:
  main:
    short_description: Make a site's MATLAB Parallel Server profiles
    description: They follow C(roost_scheduler) and C(roost_default_resources).
    options:
      cluster_profile_dir:
        description: The folder to fill. For a whole site it must be one that every user can read.
        type: str
        default: ~/roost-profiles
      cluster_profile_name:
        description: What MATLAB shows. A profile that C(configCluster) makes also has the release in its name.
        type: str
        default: Cluster
      cluster_profile_workers:
        description: The most workers of one job, within the licence.
        type: int
        default: 32
      cluster_profile_matlab_root:
        description:
          - MATLAB's root on the workers. C({release}) stands for the user's, such as R2025b.
          - The default is the root of the first runtime with the engine V(matlab).
        type: str
      cluster_profile_job_storage:
        description: A folder that the workers share with the submit host. C({user}) stands for the user's name.
        type: str
        default: "/home/{user}/matlab-jobs"
      cluster_profile_login_host:
        description:
          - The name by which desktops reach this host over ssh.
          - The default is its C(ansible_host), or its name.
        type: str
      cluster_profile_properties:
        description: C(AdditionalProperties) by MATLAB's names, over those that follow from the default resources.
        type: dict
      cluster_profile_plugin:
        description: A copy of MathWorks' plugin folder on the host, or a mirror of its archive. The default is GitHub.
        type: str
      cluster_profile_hpc_pack:
        description: A Windows HPC Pack cluster, with C(head_node), C(job_storage), C(matlab_root) and perhaps C(name).
        type: dict
      cluster_profile_validate:
        description: Run a trial job through the profile when it has changed, if MATLAB's root is on this host.
        type: bool
        default: true
