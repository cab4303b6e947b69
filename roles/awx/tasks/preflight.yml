---
- name: preflight | Look for awx.awx
  ansible.builtin.fail:
    msg: "Expected the collection awx.awx, found none. Install it with: ansible-galaxy collection install awx.awx"
  when: not 'awx.awx' | roost.matlab.collection_installed

- name: preflight | Refuse a password in the repository's address
  ansible.builtin.fail:
    msg: >-
      awx_scm_url: expected an address without a password, found one with, which AWX and the logs would show.
      Put it in a source control credential, and name that in awx_scm_credential.
  when: awx_scm_url is search('://[^/]*:[^/]*@')

- name: preflight | Refuse a path that leads out of the repository
  ansible.builtin.fail:
    msg: "{{ item }}: expected a path from the root of the repository, found '{{ lookup('vars', item) }}'."
  loop: [awx_inventory_path, awx_project_folder, awx_playbook_folder]
  when: lookup('vars', item) is falsy or lookup('vars', item) | normpath is match('[/~]|[.][.](/|$)')
