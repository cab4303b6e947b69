---
# Three stages whose tasks keep their own records in $SHARED, and take $PAUSE seconds each.
roost_apps:
  draw: {source: src, entry: draw}
  refine: {source: src, entry: refine}
  merge: {source: src, entry: merge_all}

roost_default_resources: {memory: 500MB, disk: 100MB}

roost_campaigns:
  draw:
    app: draw
    sweep: {n: {from: 1, to: 500}}
    args: ["{n}"]
    pack: 8
    retry: {attempts: 20}
    returns: [square, noise]
    verify:
      returns.mat: {reference: expected.py}
  refine:
    app: refine
    sweep: {n: {from: 1, to: 500}}
    args: ["{n}"]
    needs: [{campaign: draw, match: [n]}]
    pack: 8
    retry: {attempts: 20}
    returns: [value]
  merge:
    app: merge
    needs: [refine]
    retry: {attempts: 20}
    returns: [values]
