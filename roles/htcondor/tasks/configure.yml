---
- name: configure | Write the pool's configuration
  ansible.builtin.template:
    src: pool.conf.j2
    dest: /etc/condor/config.d/50-roost-pool.conf
    owner: root
    group: root
    mode: "0644"
    validate: env CONDOR_CONFIG=%s condor_config_val CONDOR_HOST
  register: __htcondor_config

- name: configure | Store the key and this host's token
  roost.matlab.htcondor_credentials:
    secret: "{{ htcondor_secret }}"
    manager: "{{ htcondor_manager }}"
  register: __htcondor_credentials

- name: configure | Open the port
  roost.matlab.firewall_port:
    port: 9618
  when: htcondor_firewall | bool

- name: configure | Run HTCondor, now and after a reboot
  ansible.builtin.systemd_service:
    name: condor
    state: started
    enabled: true
  register: __htcondor_service

- name: configure | Bring the changes to the running daemons, and leave jobs running
  when: __htcondor_service['status']['ActiveState'] == 'active'
  block:
    # Hosts that joined with the old key would otherwise keep their sessions.
    - name: configure | Restart the collector  # noqa: no-handler (a later failure would lose a handler)
      ansible.builtin.command:
        argv: [condor_restart, -daemon, collector]
      changed_when: true
      when: __htcondor_credentials is changed and 'manager' in htcondor_roles

    - name: configure | Reconfigure
      ansible.builtin.systemd_service:
        name: condor
        state: reloaded
      when: __htcondor_config is changed or __htcondor_credentials is changed

- name: configure | Wait until the manager lists this host
  ansible.builtin.script:
    cmd: joined.sh 240 {{ htcondor_roles | map('quote') | join(' ') }}
  changed_when: false
  when:
    - not ansible_check_mode
    - __htcondor_service is changed or __htcondor_config is changed or __htcondor_credentials is changed
