---
- name: Find out which system this is
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr]
  when: ansible_facts['os_family'] is undefined

- name: Install the libraries of MATLAB Runtime
  become: true
  when: __runtime_libraries_packages is truthy
  block:
    - name: Install them with apt
      ansible.builtin.apt:
        name: "{{ __runtime_libraries_packages }}"
        install_recommends: false
        cache_valid_time: 86400
      when: ansible_facts['os_family'] == 'Debian'

    - name: Install them with the system's package manager
      ansible.builtin.package:
        name: "{{ __runtime_libraries_packages }}"
      when: ansible_facts['os_family'] != 'Debian'
