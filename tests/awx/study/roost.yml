---
roost_apps:
  step:
    command: ./step.sh
    env: {SHARED: "{{ shared }}"}

roost_default_resources: {memory: 200MB, disk: 50MB}

roost_campaigns:
  subjects:
    app: step
    sweep: {subject: [a, b, c], n: [64]}
    inputs: {scan.txt: scan.txt}
    args: [subjects, cp scan.txt copy.txt]
    outputs: [copy.txt]
  flaky:
    app: step
    args: [flaky, "test -e $SHARED/mended"]
  slow:
    app: step
    label: "{cue}"
    sweep: {cue: ["010", "8"]}  # unquoted, both would be 8
    args: [slow, await $1, "{cue}"]
