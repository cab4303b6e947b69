---
- name: Cancel the campaigns
  roost.matlab.campaign_cancel:
    home: "{{ __roost_home }}"
    project: "{{ __cancel_project }}"
    personal_pool: "{{ roost_personal_pool }}"
    only: "{{ roost_only }}"
    labels: "{{ roost_labels }}"
    unreadable: "{{ __cancel_unreadable }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
  register: __cancel_outcome

- name: Say what changes
  ansible.builtin.debug:
    msg: "{{ __cancel_outcome['actions'] or 'Nothing is under way.' }}"
