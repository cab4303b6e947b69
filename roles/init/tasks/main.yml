---
- name: Write roost.yml, unless it is there
  roost.matlab.project_file:
    folder: "{{ roost_project }}"
    entry: "{{ init_entry }}"
    table: "{{ init_table }}"
