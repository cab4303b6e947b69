---
# The campus has installed this where the access point and the workers all see it.
roost_runtimes:
  R2025b: {root: /software/MATLAB_Runtime/R2025b}
roost_default_runtime: R2025b
roost_build_matlab: /usr/local/MATLAB/R2025b
roost_default_resources: {account: physics, memory: 4GB}
