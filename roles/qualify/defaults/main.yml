---
qualify_patience: 2m
