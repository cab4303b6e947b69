---
- name: Check the settings and the system
  ansible.builtin.import_tasks: preflight.yml

- name: Provide HTCondor
  become: true
  block:
    - name: Install HTCondor
      ansible.builtin.include_tasks: install_{{ __htcondor_family }}.yml

    - name: Configure and start HTCondor
      ansible.builtin.import_tasks: configure.yml
      when: not (ansible_check_mode and __htcondor_package is changed)
