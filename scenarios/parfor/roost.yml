---
# Two tasks, each with a parfor loop on a pool of its own. Octave runs the loop serially, and the report says so.
roost_apps:
  spectra: {source: src, entry: largest_eigenvalues}

roost_campaigns:
  spectra:
    app: spectra
    sweep: {count: [20, 40]}
    args: ["{count}"]
    resources: {pool: 3, memory_per_cpu: 1GB, time: 10m}  # 4 CPUs: three workers and their client
    returns: [largest]
    verify:
      returns.mat:
        reference: expected.py
        rtol: 1e-12
