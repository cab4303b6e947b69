---
- name: explain | Read the denials
  roost.matlab.selinux_denials_info:
    hours: "{{ selinux_denial_hours }}"
  become: true
  register: __selinux_audit

- name: explain | Say what was denied, and what mends it
  ansible.builtin.debug:
    msg: ["{{ item['what'] }}", "{{ item['remedy'] }}"]
  loop: "{{ __selinux_audit['denials'] }}"
  loop_control:
    label: "{{ item['target'] }}"
