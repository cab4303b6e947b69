---
argument_specs:
  main:
    short_description: Install the system packages that MATLAB Runtime needs
    description: For the releases in C(roost_runtimes), on the Debian and RHEL families. It becomes root.
    options:
      runtime_libraries_packages:
        description: A list to install in place of Roost's own. An empty one installs nothing.
        type: raw
        default: auto
