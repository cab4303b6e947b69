---
- name: Provision the submit hosts
  hosts: roost_submit
  gather_facts: false
  pre_tasks:
    - name: Leave out a stage that is done
      ansible.builtin.meta: end_host
      when: __roost_stage_is_done | default(false)
  roles:
    - role: roost.matlab.personal_pool
      when: roost_personal_pool | bool
    - role: roost.matlab.python_env
    - role: roost.matlab.runtime
      runtime_scope: "{{ 'own' if groups['roost_storage'] | default([]) else 'all' }}"
