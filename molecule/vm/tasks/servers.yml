---
- name: Expect a refusal at the guest's other address, which is no worker's
  roost.matlab.runtime_mount:
    mounts: [{src: "10.0.2.15:/srv/runtimes", path: /shared/runtimes}]
    timeout: "{{ runtime_mount_timeout }}"
  register: refused
  failed_when: refused['msg'] | default('') is not search('(?s)Could not mount.*runtime_export_clients')

- name: Expect the old mount and its record kept, and stop the server
  ansible.builtin.raw: >-
    findmnt -S 127.0.0.1:/srv/runtimes -M /shared/runtimes
    && findmnt --fstab -S 127.0.0.1:/srv/runtimes -M /shared/runtimes
    && systemctl stop nfs-server
  changed_when: true

- name: Expect the check to fail, and not to hang
  roost.matlab.runtime_mount:
    mounts: "{{ roost_mounts }}"
  check_mode: true
  timeout: 300
  register: dead
  failed_when: dead['msg'] | default('') is not search('expected an answer from .* within 10 s')
