---
roost_apps:
  overlap:
    source: src
    entry: window_overlap
    argument_style: text  # n arrives as '64', as it would in a compiled program

roost_campaigns:
  overlap:
    app: overlap
    sweep:
      n: [64]
    args: ["{n}"]
    outputs: [result.mat]
    resources: {cpus: 1, memory: 1GB, disk: 100MB, time: 10m}
    verify:
      result.mat:
        variables:
          n: {equals: "{n}"}
          overlap: {class: double, shape: ["{n}", "{n}"], finite: true}
        reference: expected.py
