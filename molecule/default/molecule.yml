---
# inventory/local and the default project, with a home and a pool of the scenario's own.
prerun: false
ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventory/local
        - --extra-vars=@${MOLECULE_SCENARIO_DIRECTORY}/vars/scenario.yml
  playbooks:
    converge: ../../site.yml
scenario:
  test_sequence: [destroy, converge, idempotence, verify, destroy]
