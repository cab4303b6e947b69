---
__runtime_export_serves: "{{ runtime_export_paths is truthy and runtime_export_clients is truthy }}"
# A rule of the site's own for the port, whatever it says, is left to stand.
__runtime_export_ufw_closed: >-
  {{ 'Status: active' in __runtime_export_ufw['stdout']
     and __runtime_export_ufw['stdout'] is not search('(?m)^2049[/ ]') }}
