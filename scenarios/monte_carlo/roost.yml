---
# 2,000 short random tasks, which Roost packs into a few jobs, and then one estimate of pi from them all.
roost_apps:
  darts: {source: src, entry: throw_darts}
  pool: {source: src, entry: pool_darts}

roost_default_resources: {memory: 1GB, disk: 100MB}

roost_campaigns:
  darts:
    app: darts
    sweep:
      trial: {from: 1, to: 2000}
    params: {darts: 10000}
    seed: 1
    resources: {time: 5s}
    pack: auto
    returns: [hits, first]
    collect: [hits]
    verify:
      returns.mat:
        variables:
          hits: {shape: [1, 1], min: 0, max: "{darts}"}

  pool:
    app: pool
    needs: [darts]
    resources: {time: 5m}
    returns: [estimate, repeats]
    collect: [estimate]
    verify:
      returns.mat:
        variables:
          estimate: {min: 3.139, max: 3.144}  # six standard errors each way
          repeats: {equals: 0}
