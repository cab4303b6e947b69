---
# From four bare hosts to checked answers. tests/hosts takes it further. ROOST_LAB is where the hosts are kept.
prerun: false
ansible:
  cfg:
    defaults:
      internal_poll_interval: 0.02  # with the default, waiting for a host takes much of a core
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    ANSIBLE_PIPELINING: "true"
    ANSIBLE_VAULT_PASSWORD_FILE: ${MOLECULE_SCENARIO_DIRECTORY}/vault-password
    ROOST_LAB: ${ROOST_LAB:-/var/tmp/roost-lab}
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
  playbooks:
    converge: ../../site.yml
scenario:
  test_sequence: [destroy, create, converge, idempotence, destroy]
