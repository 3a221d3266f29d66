steps:
  - {job: single, queue: work, on-failure: suspend}
