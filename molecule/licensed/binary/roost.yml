---
roost_apps:
  overlap:
    binary: "{{ scenario_work }}/binary/window_overlap"

roost_campaigns:
  overlap:
    app: overlap
    sweep:
      n: [64, 3]  # the app refuses the second with an error
    args: ["{n}"]
    outputs: [result.mat]
    allow_failed: 1
    verify:
      result.mat:
        reference: ../../../scenarios/window_overlap/expected.py
