---
- name: install_redhat | Add the repositories that HTCondor's package draws on
  when: htcondor_epel is truthy
  block:
    - name: install_redhat | Add EPEL
      ansible.builtin.dnf:
        name: "{{ __htcondor_epel }}"
        disable_gpg_check: "{{ '/' in __htcondor_epel }}"  # its key comes with it

    - name: install_redhat | Add dnf's config-manager
      ansible.builtin.dnf:
        name: dnf-plugins-core

    - name: install_redhat | List the enabled repositories
      ansible.builtin.command:
        argv: [dnf, repolist, --enabled]
      register: __htcondor_repositories
      changed_when: false
      check_mode: false

    - name: install_redhat | Enable CodeReady Builder
      ansible.builtin.command:
        argv: "{{ __htcondor_enable_builder }}"
      changed_when: true
      when: __htcondor_repositories['stdout'] is not search('(?im)^(crb|\\S*codeready)')

- name: install_redhat | Add the HTCondor project's repository
  ansible.builtin.dnf:
    name: "{{ __htcondor_release_rpm }}"
    allow_downgrade: true  # for a change of channel
    disable_gpg_check: true  # its keys come with it, and dnf checks every other package against them
  when: htcondor_source == 'project'

- name: install_redhat | Install the package
  ansible.builtin.dnf:
    name: condor
    state: "{{ __htcondor_state }}"
