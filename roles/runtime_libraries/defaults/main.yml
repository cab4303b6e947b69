---
runtime_libraries_packages: auto
