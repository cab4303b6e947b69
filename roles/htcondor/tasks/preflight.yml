---
- name: preflight | Refuse a missing or weak secret
  ansible.builtin.fail:
    msg: >-
      htcondor_secret: expected a text of 16 to 255 characters, found
      {{ 'none' if htcondor_secret is undefined else 'something else' }}. Make one with
      `openssl rand -hex 32 | ansible-vault encrypt_string --stdin-name htcondor_secret`, and set it for all hosts.
  when: htcondor_secret is undefined or htcondor_secret is not string or not 16 <= htcondor_secret | length <= 255

- name: preflight | Find out which system this is
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr, platform]
  when: ansible_facts['os_family'] is undefined or ansible_facts['architecture'] is undefined

- name: preflight | Refuse other systems
  ansible.builtin.fail:
    msg: >-
      Expected a system of the Debian or RHEL family, found {{ ansible_facts['distribution'] }}.
      Install HTCondor there by other means, and leave this role out.
  when: __htcondor_family not in ('debian', 'redhat')
