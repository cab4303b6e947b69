---
- name: Provide the NFS server
  ansible.builtin.include_tasks:
    file: server.yml
    apply: {become: true}
  when: __runtime_export_serves

- name: Export the runtimes
  roost.matlab.runtime_export:
    paths: "{{ runtime_export_paths }}"
    clients: "{{ runtime_export_clients }}"
  become: true

- name: Let the clients through the firewall
  roost.matlab.firewall_port:
    port: 2049
  become: true
  when: __runtime_export_serves and runtime_export_firewall | bool
