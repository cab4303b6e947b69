---
# Tells ansible-builder what to install with the collection.
version: 1
dependencies:
  python: meta/requirements.txt
