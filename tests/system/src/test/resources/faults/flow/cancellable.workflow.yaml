# With this grace period, the order leaves its group only if the worker confirms that its job has stopped.
steps:
  - id: protected
    group: "'same-key'"
    steps: [{job: hang, queue: work, cancel-grace: 1h}]
