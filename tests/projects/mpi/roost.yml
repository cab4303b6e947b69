---
roost_apps:
  allreduce: {command: ./allreduce}

roost_default_resources: {memory: 300MB, disk: 100MB}

roost_campaigns:
  sums:
    app: allreduce
    sweep: {n: {from: 1, to: 6}}
    label: "c++ {n}"
    args: [0]
    inputs: {a+b/number.txt: "run+{n}/number.txt"}
    outputs: [sum.txt]
    resources: {ranks: 2, ranks_per_node: 1}
