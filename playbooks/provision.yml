---
# Naming a group that the inventory lacks would draw a warning, so the optional ones give way to '!all'.
- name: Provision the hosts that install or run MATLAB Runtime
  hosts: "{{ (groups['roost_storage'] | default([]) + groups['roost_workers'] | default([])) or '!all' }}"
  gather_facts: false
  roles:
    - role: roost.matlab.runtime_libraries

- name: Provision the storage hosts
  hosts: "{{ groups['roost_storage'] | default('!all', true) }}"
  gather_facts: false
  become: true
  roles:
    - role: roost.matlab.runtime
      runtime_scope: shared

- name: Provision the submit hosts
  hosts: roost_submit
  gather_facts: false
  roles:
    - role: roost.matlab.personal_pool
      when: roost_personal_pool | bool
    - role: roost.matlab.python_env
    - role: roost.matlab.runtime
      runtime_scope: "{{ 'own' if groups['roost_storage'] | default([]) else 'all' }}"
