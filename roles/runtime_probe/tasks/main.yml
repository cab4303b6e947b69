---
- name: Look for HTCondor
  ansible.builtin.stat:
    path: "{{ runtime_probe_config_dir }}"
  register: __runtime_probe_condor

- name: Provide the probe
  when: __runtime_probe_condor['stat']['exists']
  become: true
  block:
    - name: Install the probe
      ansible.builtin.copy:
        src: "{{ role_path }}/../../worker/probe.sh"
        dest: /usr/local/sbin/roost-probe
        owner: root
        group: root
        mode: "0755"

    # Named to come after the site's own START.
    - name: Have HTCondor run the probe
      ansible.builtin.template:
        src: probe.conf.j2
        dest: "{{ runtime_probe_config_dir }}/99-roost-probe.conf"
        owner: root
        group: root
        mode: "0644"
      register: __runtime_probe_config

    - name: Reconfigure HTCondor, if it runs  # noqa: no-handler (a later failure would lose it)
      ansible.builtin.command:
        argv: [systemctl, try-reload-or-restart, condor]
      changed_when: true
      when: __runtime_probe_config is changed
