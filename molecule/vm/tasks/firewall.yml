---
- name: Start the firewall
  ansible.builtin.raw: "{{ firewall['start'] }}"
  changed_when: true

- name: Run the role
  ansible.builtin.import_role:
    name: roost.matlab.runtime_export

- name: Expect the server running and its port open, and stop the firewall
  ansible.builtin.raw: "systemctl is-active nfs-server && {{ firewall['check'] }} && {{ firewall['stop'] }}"
  changed_when: true
