---
# The collections that a checkout needs, which AWX installs when it syncs a project. Roost uses only ansible.builtin.
collections: []
