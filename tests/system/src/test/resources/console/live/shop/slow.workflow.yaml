steps:
  - await: go
