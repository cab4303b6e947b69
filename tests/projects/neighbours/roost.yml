---
# The tests add the campaigns.
roost_apps:
  any_code: {source: src, entry: neighbour, init: draw_early}
  plain_code: {source: plain, entry: plain_neighbour}
  command: {source: src, command: [bash, neighbour.sh]}

roost_campaigns:
  unused: {app: command}
