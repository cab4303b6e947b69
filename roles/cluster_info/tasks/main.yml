---
- name: Look at the cluster
  roost.matlab.cluster_info:
    home: "{{ __roost_home }}"
    scheduler: "{{ roost_scheduler }}"
    personal_pool: "{{ roost_personal_pool }}"
    runtimes: "{{ roost_runtimes }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
