---
- name: account | Look up the account {{ roost_run_as }}
  ansible.builtin.getent:
    database: passwd
    key: "{{ roost_run_as }}"
    fail_key: false

- name: account | Create the missing account
  when: not ansible_facts['getent_passwd'][roost_run_as] | default(none)
  block:
    - name: account | Create the unprivileged account {{ roost_run_as }}
      ansible.builtin.user:
        name: "{{ roost_run_as }}"
        comment: Roost personal pool
        system: true
        home: /var/lib/{{ roost_run_as }}
        shell: /usr/sbin/nologin
      when: personal_pool_state == 'started'

    - name: account | Note that there is no account to become
      ansible.builtin.set_fact:
        __personal_pool_account_missing: true
      when: ansible_check_mode or personal_pool_state == 'stopped'

# The account may not be allowed to make this itself. A folder that exists is never handed over.
- name: account | Create roost_home
  ansible.builtin.command:
    argv: [install, -d, -o, "{{ roost_run_as }}", "{{ roost_home }}"]
    creates: "{{ roost_home }}"
  when: personal_pool_state == 'started' and roost_home is abs
