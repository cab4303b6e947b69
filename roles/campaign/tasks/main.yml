---
- name: Run the campaigns
  roost.matlab.campaign:
    home: "{{ __roost_home }}"
    project: "{{ __roost_project }}"
    personal_pool: "{{ roost_personal_pool }}"
    wait: "{{ roost_wait }}"
    wait_timeout: "{{ roost_wait_timeout }}"
    only: "{{ roost_only }}"
    labels: "{{ roost_labels }}"
    max_recompute: "{{ '24h' if roost_max_recompute in (none, '') else roost_max_recompute }}"
    follower: "{{ roost_follower }}"
    retry_failed: "{{ roost_retry_failed }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
  when: roost_campaigns | default({}, true) | length > 0

- name: Say that there is nothing to run
  ansible.builtin.debug:
    msg: There are no campaigns. Set roost_campaigns, or roost_project to a folder whose roost.yml does.
  when: roost_campaigns | default({}, true) | length == 0
