steps:
  - {job: stopped, queue: work}
