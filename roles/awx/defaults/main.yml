---
awx_name: Roost
awx_organization: Default
awx_scm_branch: ""
awx_scm_credential: ""
awx_playbook_folder: playbooks
awx_credentials: []
awx_image: ""
awx_image_credential: ""
awx_campaigns: []
awx_labels: []
awx_extra_vars: {}
awx_approval_timeout: 0
