---
# A build host of its own compiles as the account that logged in, which need not be one of the pool's.
__app_build_become: "{{ __roost_become and roost_build_host == inventory_hostname }}"
__app_matlab: "{{ hostvars[roost_build_host]['roost_build_matlab'] | default(roost_build_matlab) }}"
