steps:
  - {if: blocked, then: [{await: proceed}]}
