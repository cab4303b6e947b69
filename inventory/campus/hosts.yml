---
# A researcher on somebody else's pool, with no root anywhere. docs/cluster.md explains it.
roost_submit:
  hosts:
    ap.campus.example:
      ansible_user: alice
roost_build:
  hosts:
    localhost:
      ansible_connection: local
