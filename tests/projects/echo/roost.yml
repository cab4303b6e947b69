---
roost_apps:
  echo: {source: src, entry: tools.echo_arguments}

roost_campaigns:
  echo:
    app: echo
    outputs: [echo.txt]
