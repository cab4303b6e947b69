---
- name: Load the policy modules
  roost.matlab.selinux_policy:
    htcondor_module: "{{ selinux_htcondor_module | default('', true) }}"
    runtime_paths: "{{ selinux_runtime_paths }}"
  become: true
  register: __selinux_policy

- name: Say what changes, and what it means
  ansible.builtin.debug:
    msg: "{{ __selinux_policy['actions'] + __selinux_policy['notes'] }}"
  when: __selinux_policy is changed or __selinux_policy['notes'] is truthy

- name: Explain what is still denied
  ansible.builtin.include_tasks: explain.yml
  when: __selinux_policy['mode'] != 'disabled'
