---
__runtime_export_serves: "{{ runtime_export_paths is truthy and runtime_export_clients is truthy }}"
