---
- name: Make the cluster profiles
  roost.matlab.cluster_profile:
    home: "{{ __roost_home }}"
    scheduler: "{{ roost_scheduler }}"
    personal_pool: "{{ roost_personal_pool }}"
    resources: "{{ roost_default_resources }}"
    dir: "{{ cluster_profile_dir }}"
    name: "{{ cluster_profile_name }}"
    workers: "{{ cluster_profile_workers }}"
    matlab_root: "{{ cluster_profile_matlab_root }}"
    job_storage: "{{ cluster_profile_job_storage }}"
    login_host: "{{ cluster_profile_login_host }}"
    properties: "{{ cluster_profile_properties }}"
    plugin: "{{ cluster_profile_plugin }}"
    hpc_pack: "{{ cluster_profile_hpc_pack }}"
    validate: "{{ cluster_profile_validate }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
  register: __cluster_profile_outcome

- name: Say what changes, and whether the profile has been tried
  ansible.builtin.debug:
    msg: >-
      {{ __cluster_profile_outcome['actions']
         + ['The profile is ' ~ ('validated.' if __cluster_profile_outcome['validated'] else 'not validated.')] }}
