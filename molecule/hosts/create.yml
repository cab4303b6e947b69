---
- name: Create
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Start the lab's hosts
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.hosts.lab, up, "{{ lab }}"]
        chdir: "{{ playbook_dir }}/../.."
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      changed_when: true
