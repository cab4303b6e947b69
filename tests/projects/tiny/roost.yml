---
roost_apps:
  square: {source: src, entry: square}

roost_campaigns:
  squares:
    app: square
    sweep: {n: {from: 1, to: 1}}
    args: ["{n}"]
    outputs: [result.mat]
    resources: {memory: 500MB, disk: 100MB, time: 5s}
    pack: auto
    verify:
      result.mat: {reference: expected.py}
