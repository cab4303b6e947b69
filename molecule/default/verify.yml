---
- name: Verify
  hosts: roost_submit
  gather_facts: false
  vars:
    summary: "{{ lookup('ansible.builtin.file', roost_report_dir ~ '/overlap/summary.json') | from_json }}"
  tasks:
    - name: Check the stored result anew
      roost.matlab.mat_verify:
        home: "{{ roost_home }}"
        path: "{{ summary['results_dir'] }}/n=64/result.mat"
        reference: "{{ roost_project }}/expected.py"
        params: {n: 64}
      register: result

    - name: Expect every entry checked, and nothing submitted by the second run
      ansible.builtin.assert:
        that:
          - result['checked'][0]['entries'] == 4096
          - summary['verified'] == 1
          - summary['submitted'] == 0
