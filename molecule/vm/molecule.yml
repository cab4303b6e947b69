---
# One QEMU guest with SELinux enforcing, which exports the runtimes to itself and runs jobs that load them.
prerun: false
ansible:
  cfg:
    defaults:
      internal_poll_interval: 0.02  # with the default, waiting for a host takes much of a core
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    ANSIBLE_PIPELINING: "true"
    ANSIBLE_TIMEOUT: "300"
    ANSIBLE_CALLBACK_RESULT_FORMAT: yaml
    ANSIBLE_DISPLAY_SKIPPED_HOSTS: "false"
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory/hosts.yml
scenario:
  test_sequence: [destroy, create, prepare, converge, idempotence, verify, side_effect, destroy]
