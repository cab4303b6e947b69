---
- name: Provide the runtimes
  roost.matlab.runtime:
    home: "{{ __roost_home }}"
    runtimes: "{{ roost_runtimes }}"
    conda_channel: "{{ roost_conda_channel | default(omit, true) }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
  register: __runtime_outcome

- name: Say what changes
  ansible.builtin.debug:
    msg: "{{ __runtime_outcome['actions'] }}"
  when: __runtime_outcome['actions'] | length > 0
