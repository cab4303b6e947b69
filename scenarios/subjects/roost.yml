---
# A step for each participant, a second that follows it, and a merge of them all. The data are made up.
roost_apps:
  reactions: {source: src, entry: summarize_reactions}
  score: {source: src, entry: score_subject}
  merge: {source: src, entry: merge_scores}

roost_default_resources: {memory: 1GB, disk: 100MB, time: 5m}

roost_campaigns:
  subjects:
    app: reactions
    table: participants.tsv
    label: "{participant_id}"
    params: {slowest: 900}
    args: ["{slowest}"]
    inputs:
      reactions.txt: data/{participant_id}.txt
    returns: [average, kept]
    collect: [average, kept]
    verify:
      returns.mat:
        variables:
          average: {class: double, shape: [1, 1], min: 100, max: "{slowest}"}
          kept: {min: 1}

  scores:
    app: score
    table: participants.tsv
    label: "{participant_id}"
    needs: [{campaign: subjects, match: [participant_id]}]
    args: ["{participant_id}", "{age}"]
    returns: [score]

  merge:
    app: merge
    needs: [scores]
    outputs: [group.mat]
    verify:
      group.mat:
        variables:
          scores: {class: double, finite: true}
        check: check.py
