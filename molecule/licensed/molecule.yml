---
# Every scenario on MathWorks' own software, on a personal pool. docs/compiling.md lists the variables that it needs.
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
scenario:
  test_sequence: [destroy, prepare, converge, idempotence, verify, destroy]
