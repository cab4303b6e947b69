---
runtime_export_paths: "{{ __roost_storage_duties['exports'] }}"
runtime_export_clients: >-
  {%- set addresses = [] -%}
  {%- for host in roost_storage_clients if host not in roost_storage_hosts -%}
  {%- set _ = addresses.append(hostvars[host]['ansible_host'] | default(host)) -%}
  {%- endfor -%}
  {{ addresses }}
runtime_export_firewall: true
