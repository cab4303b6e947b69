---
# Both hosts are the one guest. Simple commands go by `raw`, since starting Python takes seconds under emulation.
all:
  vars:
    guest_folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/guest"
    runtime_mount_timeout: 120
    roost_mounts:
      - {src: "127.0.0.1:/srv/runtimes", path: /opt/runtimes}
      - {src: "127.0.0.1:/srv/runtimes", path: /shared/runtimes}
guest:
  children:
    roost_storage:
      hosts:
        store:
    roost_workers:
      hosts:
        worker:
  vars:
    ansible_host: 127.0.0.1
    ansible_user: root
    ansible_ssh_common_args: -F {{ (guest_folder ~ '/ssh_config') | quote }}
    ansible_ssh_args: -o ControlMaster=auto -o ControlPersist=1h -o ServerAliveInterval=30
    ansible_control_path: "{{ guest_folder }}/ssh"
    ansible_ssh_use_tty: false
    ansible_python_interpreter: /usr/bin/python3
