---
htcondor_source: project
htcondor_channel: "25.0"
htcondor_repository: https://htcss-downloads.chtc.wisc.edu
htcondor_epel: auto
htcondor_upgrade: false
htcondor_firewall: true
htcondor_dedicated_scheduler: ""
htcondor_settings: {}
