---
- name: Export the runtimes
  hosts: roost_storage
  gather_facts: false
  roles: [roost.matlab.runtime_export]

- name: Show that a job is denied without the role selinux
  hosts: roost_workers
  gather_facts: false
  roles: [roost.matlab.runtime_mount]
  tasks:
    - name: Run a job
      ansible.builtin.raw: getenforce && run-job
      changed_when: true
      register: job

    - name: Expect it denied
      ansible.builtin.assert:
        that:
          - job['stdout_lines'][0] == 'Enforcing'
          - "'domain condor_startd_t' in job['stdout_lines']"
          - "job['stdout'] is search('library: not loaded: .*Permission denied')"
          - job['stdout'] is search('denied .*:nfs_t:.* permissive=0')
        fail_msg: "{{ job['stdout'] }}"

    - name: Forecast the role
      ansible.builtin.import_role:
        name: roost.matlab.selinux
      check_mode: true

    - name: Expect the denial explained, and no module of HTCondor's, whose package here ships none
      ansible.builtin.assert:
        that:
          - __selinux_policy['actions'] == ['Load the module roost_runtime, since it is missing.']
          - explained['what'] is match('SELinux did not let a job .* enter .* on NFS')
          - explained['remedy'] is match('Run the role selinux')
      vars:
        explained: "{{ __selinux_audit['denials'] | selectattr('target', 'eq', 'nfs_t') | first }}"
