---
# Set for the submit hosts alone, or in roost.yml, the runtimes would be installed nowhere.
- name: Refuse a storage host that knows of no runtimes
  ansible.builtin.fail:
    msg: >-
      roost_runtimes: expected the runtimes that {{ inventory_hostname }} is to install, found none.
      Set it for all hosts, as in group_vars/all.
  when: runtime_scope == 'shared' and roost_runtimes is falsy

- name: Install the shared runtimes
  roost.matlab.runtime:
    scope: shared
    runtimes: "{{ roost_runtimes }}"
    accept_license: "{{ roost_accept_matlab_license | default(false, true) }}"
    mirror: "{{ roost_runtime_mirror | default(omit, true) }}"
    replace_update: "{{ roost_replace_runtime_update | default(false, true) }}"
    free_space: "{{ runtime_free_space | default(omit, true) }}"
    conda_channel: "{{ roost_conda_channel | default(omit, true) }}"
  register: __runtime_shared
  when: runtime_scope != 'own'

- name: Provide this host's own runtimes
  roost.matlab.runtime:
    scope: own
    home: "{{ __roost_home }}"
    runtimes: "{{ roost_runtimes }}"
    conda_channel: "{{ roost_conda_channel | default(omit, true) }}"
  become: "{{ __roost_become }}"
  become_user: "{{ roost_run_as }}"
  register: __runtime_own
  when: runtime_scope != 'shared'

- name: Say what changes
  ansible.builtin.debug:
    msg: "{{ __runtime_shared['actions'] | default([]) + __runtime_own['actions'] | default([]) }}"
  when: __runtime_shared is changed or __runtime_own is changed
