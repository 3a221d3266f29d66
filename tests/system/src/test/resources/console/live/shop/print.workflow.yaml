steps:
  - job: print
