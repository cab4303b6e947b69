---
- name: Run the campaigns
  roost.matlab.campaign:
    home: "{{ __roost_home }}"
    project: "{{ __roost_project }}"
    personal_pool: "{{ roost_personal_pool }}"
    wait: "{{ roost_wait }}"
    wait_timeout: "{{ roost_wait_timeout }}"
    only: "{{ roost_only }}"
    labels: "{{ __roost_labels }}"
    max_recompute: "{{ '24h' if roost_max_recompute in (none, '') else roost_max_recompute }}"
    follower: "{{ roost_follower }}"
    retry_failed: "{{ roost_retry_failed }}"
    keep_reports: "{{ roost_keep_reports }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
  register: __campaign_outcome
  # Ansible drops the stats of a task that fails. So where there is a summary to publish, the next task fails instead.
  failed_when: __campaign_outcome is failed and 'campaigns' not in __campaign_outcome

- name: Fail for the campaigns that did not pass
  ansible.builtin.fail:
    msg: "{{ __campaign_outcome['msg'] }}"
  when: "'campaigns' in __campaign_outcome and 'msg' in __campaign_outcome"
