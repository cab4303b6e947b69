---
- name: Validate
  ansible.builtin.import_playbook: validate.yml
  tags: [always]

- name: Provision
  ansible.builtin.import_playbook: provision.yml
  tags: [provision]

- name: Build
  ansible.builtin.import_playbook: build.yml
  tags: [build]

- name: Qualify
  ansible.builtin.import_playbook: qualify.yml
  tags: [qualify]

- name: Run
  ansible.builtin.import_playbook: run.yml
  tags: [run]

- name: Name the workers that were left out
  hosts: >-
    {{ (groups['roost_workers'] + groups['roost_submit'] | default([])) if 'roost_workers' in groups else '!all' }}
  gather_facts: false
  tags: [provision]
  vars:
    __left_out: >-
      {{ ansible_play_hosts_all | reject('in', ansible_play_hosts) | select('in', groups['roost_workers']) }}
  tasks:
    - name: Name the workers that were left out
      ansible.builtin.debug:
        msg: >-
          Not provisioned, since unreachable or failed: {{ __left_out | join(', ') }}.
          The other hosts went on. Run again once that is mended.
      when: __left_out is truthy and inventory_hostname == ansible_play_hosts[0]
