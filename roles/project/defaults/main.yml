---
project_validate: true
project_required: true
