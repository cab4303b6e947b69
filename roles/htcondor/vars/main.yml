---
__htcondor_knobs: {manager: central_manager, submit: submit, execute: execute}
__htcondor_state: "{{ 'latest' if htcondor_upgrade | bool else 'present' }}"
__htcondor_installs: "{{ not __htcondor_master['stat']['exists'] or htcondor_upgrade | bool }}"
__htcondor_forecast: "{{ ansible_check_mode and not __htcondor_master['stat']['exists'] }}"
__htcondor_major: "{{ ansible_facts['distribution_major_version'] }}"
__htcondor_list: >-
  {{ htcondor_repository }}/repo/{{ ansible_facts['distribution'] | lower }}/htcondor-{{
     htcondor_channel }}-{{ ansible_facts['distribution_release'] }}.list
__htcondor_release_rpm: >-
  {{ htcondor_repository }}/repo/{{ htcondor_channel }}/htcondor-release-current.el{{ __htcondor_major }}.noarch.rpm
__htcondor_enable_builder: >-
  {{ ['subscription-manager', 'repos', '--enable',
      'codeready-builder-for-rhel-%s-%s-rpms' | format(__htcondor_major, ansible_facts['architecture'])]
     if ansible_facts['distribution'] == 'RedHat'
     else ['dnf', 'config-manager', '--set-enabled', 'crb'] }}
__htcondor_usual_epel: >-
  {{ 'https://dl.fedoraproject.org/pub/epel/epel-release-latest-%s.noarch.rpm' | format(__htcondor_major)
     if ansible_facts['distribution'] == 'RedHat' else 'epel-release' }}
__htcondor_epel: "{{ __htcondor_usual_epel if htcondor_epel == 'auto' else htcondor_epel }}"
