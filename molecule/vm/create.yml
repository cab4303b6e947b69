---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the guest
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.vm.guest, start, "{{ guest_folder }}"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
