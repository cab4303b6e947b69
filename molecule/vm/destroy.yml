---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the guest
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.vm.guest, stop, "{{ guest_folder }}"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
