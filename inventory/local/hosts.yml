---
roost_submit:
  hosts:
    localhost:
      ansible_connection: local
