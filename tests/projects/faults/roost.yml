---
roost_apps:
  faults: {source: src, entry: misbehave}

roost_campaigns:
  faults:
    app: faults
    sweep:
      how: [well]
    label: "{how}"
    args: ["{how}"]
    outputs: [result.mat]
