---
init_entry: ""
init_table: ""
