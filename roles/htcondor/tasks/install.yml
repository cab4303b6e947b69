---
- name: install | Find out which system this is
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr, platform]

- name: install | Refuse other systems
  ansible.builtin.fail:
    msg: >-
      Expected a system of the Debian or RHEL family, found {{ ansible_facts['distribution'] }}.
      Install HTCondor there by other means, and the role will configure it.
  when: ansible_facts['os_family'] not in ('Debian', 'RedHat')

- name: install | Install the package
  ansible.builtin.include_tasks: install_{{ ansible_facts['os_family'] | lower }}.yml
