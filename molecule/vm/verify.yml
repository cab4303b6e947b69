---
- name: Verify
  hosts: roost_workers
  gather_facts: false
  tasks:
    - name: Show that a job now loads the library
      ansible.builtin.import_tasks: tasks/job.yml

    - name: Expect the share read-only, on both sides, and for the worker alone
      ansible.builtin.raw: findmnt -n -t nfs4 -o VFS-OPTIONS /shared/runtimes && exportfs -s
      changed_when: false
      register: share
      failed_when: share['stdout'] is not match('ro,nosuid,nodev\S*\s+/srv/runtimes\s+127.0.0.1\(\S*,ro,\S*\)\s*$')
