steps:
  - {group: key, id: lock, max-wait: 30000d, steps: [{job: locked, queue: work}]}
