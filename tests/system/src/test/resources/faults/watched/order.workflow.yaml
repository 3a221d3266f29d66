steps:
  - {job: pack, queue: work}
  - if: stuck
    then: [{await: never}]
  - {job: ship, queue: work}
