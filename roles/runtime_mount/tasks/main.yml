---
- name: Provide the NFS client
  ansible.builtin.include_tasks:
    file: client.yml
    apply: {become: true}
  when: __runtime_mount_nfs

- name: Mount the shares
  roost.matlab.runtime_mount:
    mounts: "{{ runtime_mount_mounts }}"
    timeout: "{{ runtime_mount_timeout }}"
  become: true
  register: __runtime_mount_result
  when: runtime_mount_mounts is truthy

- name: Have systemd read fstab again  # noqa: no-handler (a later failure would lose a handler)
  ansible.builtin.command:
    argv: [systemctl, daemon-reload]
    removes: /run/systemd/system
  become: true
  when: __runtime_mount_result is changed
