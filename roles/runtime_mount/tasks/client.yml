---
- name: client | Look for it
  ansible.builtin.stat:
    path: /sbin/mount.nfs
    get_checksum: false
    get_mime: false
    get_attributes: false
  register: __runtime_mount_helper

- name: client | Install it
  when: not __runtime_mount_helper['stat']['exists']
  block:
    - name: client | Find out which system this is
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution, pkg_mgr]
      when: ansible_facts['os_family'] is undefined

    - name: client | Install it with apt
      ansible.builtin.apt:
        name: nfs-common
        install_recommends: false
        cache_valid_time: 86400
      when: ansible_facts['os_family'] == 'Debian'

    - name: client | Install it with the system's package manager
      ansible.builtin.package:
        name: nfs-utils
      when: ansible_facts['os_family'] != 'Debian'
