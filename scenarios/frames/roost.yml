---
# Make a movie, find the edges of its 114 frames in 30 tasks, and gather them in order.
roost_apps:
  movie: {source: src, entry: make_movie}
  edges: {source: src, entry: find_edges}
  gather: {source: src, entry: gather_edges}

roost_default_resources: {memory: 1GB, disk: 100MB, time: 1m}

roost_campaigns:
  movie:
    app: movie
    args: [114]
    returns: [frames]
    verify:
      returns.mat:
        variables:
          frames: {class: uint8, shape: [48, 64, 114]}

  edges:
    app: edges
    needs: [movie]
    split:
      numbers: {from: 1, to: 114, into: 30}
    args: [movie/main/returns.mat, "{numbers}"]
    returns: [edges]

  gather:
    app: gather
    needs: [edges]
    returns: [edges]
    verify:
      returns.mat:
        variables:
          edges: {class: logical}
        reference: serial.py
