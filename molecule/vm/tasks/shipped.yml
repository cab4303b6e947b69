---
- name: Build the module
  ansible.builtin.raw: ship-module {{ domain }}
  changed_when: true

- name: Run the role
  ansible.builtin.import_role:
    name: roost.matlab.selinux

- name: Expect it loaded, and its effect told
  ansible.builtin.assert:
    that:
      - __selinux_policy['actions'] == ['Load the module /usr/share/condor/htcondor.pp, since ' ~ reason ~ '.']
      - "__selinux_policy['notes'][0] is search('makes these domains permissive: ' ~ domain ~ '[.]')"

- name: Expect nothing to do the second time
  roost.matlab.selinux_policy:
    runtime_paths: "{{ roost_mounts | map(attribute='path') }}"
  register: again
  failed_when: again is changed or again['mode'] != 'enforcing'
