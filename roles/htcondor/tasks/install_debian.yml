---
- name: install_debian | Add the HTCondor project's repository
  ansible.builtin.get_url:
    url: "{{ item['url'] }}"
    dest: "{{ item['dest'] }}"
    force: true  # the file's time does not tell that the channel has changed
    owner: root
    group: root
    mode: "0644"
  loop:
    - url: "{{ htcondor_repository }}/repo/keys/HTCondor-{{ htcondor_channel }}-Key"
      dest: /etc/apt/keyrings/htcondor.asc
    - url: "{{ __htcondor_list }}"
      dest: /etc/apt/sources.list.d/htcondor.list
  loop_control:
    label: "{{ item['dest'] }}"
  # In check mode get_url fetches no contents, and so would always report a change.
  when: htcondor_source == 'project' and not ansible_check_mode

- name: install_debian | Install the package
  ansible.builtin.apt:
    name: condor
    state: "{{ __htcondor_state }}"
    install_recommends: false
    update_cache: true
    policy_rc_d: 101  # the package would start without our key, and its restart on an upgrade would kill jobs
