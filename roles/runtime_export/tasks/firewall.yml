---
- name: firewall | Ask firewalld about its rules of now and of the next boot
  ansible.builtin.command:
    argv: "{{ ['firewall-cmd', '--query-service=nfs'] + item }}"
  loop: [[], [--permanent]]
  register: __runtime_export_firewalld
  check_mode: false
  changed_when: false
  failed_when: false

# Both are changed in place, since a reload would drop other rules that are not permanent.
- name: firewall | Open the port in firewalld
  ansible.builtin.command:
    argv: "{{ ['firewall-cmd', '--add-service=nfs'] + item }}"
  loop: "{{ __runtime_export_firewalld['results'] | selectattr('stdout', 'eq', 'no') | map(attribute='item') }}"
  changed_when: true

- name: firewall | Ask ufw about its rules
  ansible.builtin.command:
    argv: [ufw, status]
  environment: {LC_ALL: C}
  register: __runtime_export_ufw
  check_mode: false
  changed_when: false
  failed_when: false

- name: firewall | Open the port in ufw
  ansible.builtin.command:
    argv: [ufw, allow, 2049/tcp]
  changed_when: true
  when: __runtime_export_ufw_closed

- name: firewall | Say that the port would be opened
  ansible.builtin.debug:
    msg: Open 2049/tcp in the firewall.
  changed_when: true
  when:
    - ansible_check_mode
    - __runtime_export_ufw_closed or 'no' in __runtime_export_firewalld['results'] | map(attribute='stdout')
