---
python_env_htcondor: ""
