---
- name: Compile a binary without Roost
  hosts: roost_submit
  gather_facts: false
  tasks:
    - name: Make the scenario's folder
      ansible.builtin.file:
        path: "{{ scenario_work }}"
        state: directory
        mode: "0755"

    - name: Make the folders of the account that owns the jobs
      ansible.builtin.file:
        path: "{{ item }}"
        state: directory
        owner: "{{ roost_run_as or omit }}"
        mode: "0755"
      loop: ["{{ roost_home }}", "{{ scenario_work }}/binary"]

    - name: Copy the source
      ansible.builtin.copy:
        src: "{{ scenario_root }}/scenarios/window_overlap/src/window_overlap.m"
        dest: "{{ scenario_work }}/binary/"
        mode: "0644"

    - name: Run mcc
      ansible.builtin.command:
        argv: ["{{ scenario_matlab }}/bin/matlab", -batch, "mcc('-m', 'window_overlap.m')"]
        chdir: "{{ scenario_work }}/binary"
        creates: window_overlap
      become: "{{ roost_run_as is truthy }}"
      become_user: "{{ roost_run_as }}"
