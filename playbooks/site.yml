---
- name: Validate
  ansible.builtin.import_playbook: validate.yml
  tags: [always]

- name: Provision
  ansible.builtin.import_playbook: provision/machines.yml
  tags: [provision]

# The plays that follow do only the stages that this one leaves, which are all of them if tags pick some.
- name: Take all stages at once
  hosts: roost_submit
  gather_facts: false
  tasks:
    - name: Build, qualify and run, if the submit host is provisioned
      roost.matlab.all_stages:
      become: "{{ roost_run_as | default('') is truthy }}"
      become_user: "{{ roost_run_as | default('') }}"
      when:
        - "'all' in ansible_run_tags and not ansible_skip_tags"
        - inventory_hostname == roost_submit_host | default(groups['roost_submit'] | first)
      register: __roost_stages

    - name: Go on unless a stage has failed
      ansible.builtin.meta: end_host
      when: "'failure' not in __roost_stages | default({})"

    - name: Fail for that stage
      ansible.builtin.fail:
        msg: "{{ __roost_stages['failure'] }}"

- name: Provision the submit hosts
  ansible.builtin.import_playbook: provision/submit_hosts.yml
  vars:
    __roost_stage_is_done: "{{ 'provision' in __roost_stages['done'] | default([]) }}"
  tags: [provision]

- name: Build
  ansible.builtin.import_playbook: build.yml
  vars:
    __roost_stage_is_done: "{{ 'build' in __roost_stages['done'] | default([]) }}"
  tags: [build]

- name: Qualify
  ansible.builtin.import_playbook: qualify.yml
  vars:
    __roost_stage_is_done: "{{ 'qualify' in __roost_stages['done'] | default([]) }}"
  tags: [qualify]

- name: Run
  ansible.builtin.import_playbook: run.yml
  vars:
    __roost_stage_is_done: "{{ 'run' in __roost_stages['done'] | default([]) }}"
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
