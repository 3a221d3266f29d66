steps:
  - await: proceed
