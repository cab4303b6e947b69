---
project_validate: true
