---
- name: install | Find out which system this is
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr, platform]

- name: install | Refuse other systems
  ansible.builtin.fail:
    msg: >-
      Expected a system of the Debian family, or of the RHEL family from 9, found
      {{ ansible_facts['distribution'] }} {{ ansible_facts['distribution_version'] }}.
      Install HTCondor there by other means, and the role will configure it.
  # RHEL 8's dnf needs Python 3.6, which Ansible's modules no longer run on.
  when:
    - ansible_facts['os_family'] != 'Debian'
    - ansible_facts['os_family'] != 'RedHat' or __htcondor_major | int < 9

- name: install | Install the package
  ansible.builtin.include_tasks: install_{{ ansible_facts['os_family'] | lower }}.yml
