---
runtime_scope: all
runtime_free_space: 20GB
