---
- name: Build a module for a domain that this policy lacks, and note the policy
  ansible.builtin.raw: ship-module absent_t >/dev/null && {{ fingerprint }}
  vars:
    fingerprint: &fingerprint >-
      cat /sys/fs/selinux/enforce /sys/fs/selinux/policy /etc/selinux/default/policy/*
      /var/lib/selinux/default/active/modules/400/*/cil | sha256sum
  changed_when: true
  register: before

- name: Expect the rejection explained
  roost.matlab.selinux_policy:
    runtime_paths: "{{ roost_mounts | map(attribute='path') }}"
  register: rejected
  failed_when: rejected['msg'] | default('') is not search('this policy has no absent_t[.] .*selinux_htcondor_module')

- name: Expect the policy as it was, in the kernel and on disk
  ansible.builtin.raw: "{{ fingerprint }}"
  vars:
    fingerprint: *fingerprint
  changed_when: false
  register: after
  failed_when: after['stdout'] != before['stdout'] or after['stderr'] is search('cat:')
