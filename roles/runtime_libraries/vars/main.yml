---
__runtime_libraries_packages: >-
  {{ roost_runtimes | roost.matlab.runtime_packages(ansible_facts)
     if runtime_libraries_packages == 'auto' else runtime_libraries_packages }}
