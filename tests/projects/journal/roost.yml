---
roost_apps:
  step: {command: ./step.sh}

roost_default_resources: {memory: 200MB, disk: 50MB}

roost_campaigns:
  first: {app: step, args: [first, "true"]}
