---
# This machine is the submit host of a pool of its own, and runs Octave.
roost_personal_pool: true
roost_runtimes:
  octave: {engine: octave}
roost_default_runtime: octave
roost_project: "{{ inventory_dir }}/../../scenarios/window_overlap"

# Jobs never run as root. Root hands them to an account of their own, through su, which needs no password or sudo.
roost_run_as: "{{ 'roost' if lookup('ansible.builtin.pipe', 'id -u') == '0' else '' }}"
ansible_become_method: ansible.builtin.su
ansible_become_flags: --shell /bin/sh
ansible_remote_tmp: /var/tmp

# The system's Python comes first: that account cannot read one in root's home, and nothing here may lean on .venv.
ansible_python_interpreter: auto_silent
ansible_interpreter_python_fallback:
  - /usr/bin/python3.13
  - /usr/bin/python3.12
  - /usr/bin/python3.11
  - /usr/bin/python3.9
  - /usr/bin/python3
  - python3
