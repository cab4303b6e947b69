---
- name: server | Look for it
  ansible.builtin.stat:
    path: /usr/sbin/exportfs
    get_checksum: false
    get_mime: false
    get_attributes: false
  register: __runtime_export_exportfs

- name: server | Install it
  when: not __runtime_export_exportfs['stat']['exists']
  block:
    - name: server | Find out which system this is
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution, pkg_mgr]
      when: ansible_facts['os_family'] is undefined

    - name: server | Install it with apt
      ansible.builtin.apt:
        name: nfs-kernel-server
        install_recommends: false
        cache_valid_time: 86400
      when: ansible_facts['os_family'] == 'Debian'

    - name: server | Install it with the system's package manager
      ansible.builtin.package:
        name: nfs-utils
      when: ansible_facts['os_family'] != 'Debian'

# In check mode, a package that is still to be installed has brought no service.
- name: server | Run it, now and at every boot
  ansible.builtin.systemd_service:
    name: nfs-server
    state: started
    enabled: true
  when: __runtime_export_exportfs['stat']['exists'] or not ansible_check_mode
