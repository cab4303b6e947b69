---
- name: Run a job
  ansible.builtin.raw: getenforce && run-job
  changed_when: true
  register: job

- name: Expect the known answer, and no denial
  ansible.builtin.assert:
    that: job['stdout_lines'] == expected
    fail_msg: "{{ job['stdout'] }}"
  vars:
    expected:
      - Enforcing
      - domain condor_startd_t
      - "library: answer 42"
      - "program: answer 42"
      - "listing: libanswer.so libanswer.so.1"
      - "system: nfs"
      - no denial
