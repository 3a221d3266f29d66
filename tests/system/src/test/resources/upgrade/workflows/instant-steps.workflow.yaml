# The set step suspends the order until the job's result is there. The steps after it are then
# stored before they start, although they never wait.
steps:
  - try:
      - parallel:
          - {job: first, queue: work}
          - {set: {copy: '${first}'}, on-failure: suspend}
          - noop: {}
          - {add-order: countdown, variables: {n: 0}}
          - fail: Planned
    catch: [{set: {caught: '${error.message}'}}]
