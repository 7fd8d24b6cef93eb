- id: hitl-scan
  name: hitl scan
  description: Fails on a notebook with a destructive cell that nothing guards.
  entry: hitl scan
  language: python
  files: \.ipynb$
