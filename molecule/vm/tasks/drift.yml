---
- name: Unmount the share, forget it, and withdraw the export
  ansible.builtin.raw: umount /shared/runtimes && sed -i /shared/d /etc/fstab && exportfs -ua
  changed_when: true

# The second call would find nothing to do if the first, in check mode, had done it.
- name: Expect the export forecast, then repaired
  roost.matlab.runtime_export:
    paths: [/srv/runtimes]
    clients: [127.0.0.1]
  loop: [true, false]
  check_mode: "{{ item }}"
  register: export
  failed_when: export['actions'] != ['Export again /srv/runtimes to 127.0.0.1.']

- name: Expect the mount forecast, then repaired
  roost.matlab.runtime_mount:
    mounts: "{{ roost_mounts }}"
    timeout: "{{ runtime_mount_timeout }}"
  loop: [true, false]
  check_mode: "{{ item }}"
  register: mount
  failed_when: mount['actions'] | length != 2

- name: Make the mount writable
  ansible.builtin.raw: mount -o remount,bind,rw /shared/runtimes
  changed_when: true

- name: Expect it mounted anew
  roost.matlab.runtime_mount:
    mounts: "{{ roost_mounts }}"
    timeout: "{{ runtime_mount_timeout }}"
  register: mount
  failed_when: "mount['actions'] != ['Mount 127.0.0.1:/srv/runtimes at /shared/runtimes anew: it is writable.']"
