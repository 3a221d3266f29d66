# Holds one order open in every kind of step that can wait.
steps:
  - parallel:
      - {job: unanswered, queue: work, timeout: 30000d}
      - {job: stopped, queue: work}
      - {job: retried, queue: work, retry: {attempts: 2, delay: 1s}}
      - {task: Review, role: clerk, fields: {approved: boolean}}
      - {if: 'true', then: [{await: proceed}, {await: buffered}]}
      - steps: [{job: beforeTimers, queue: work}, {sleep: 1s}, {set: {slept: true}}]
      - {call: countdown, variables: {n: 0}, into: child}
      - foreach: item
        in: '[1, 2, 3, 4]'
        concurrency: 2
        steps:
          - set: {price: '${item * 1.5}'}
          - {foreach: part, in: '[1]', steps: [{job: perItem, queue: work}]}
        collect: price
        into: prices
      - steps:
          - set: {count: 0}
          - repeat: [{job: iteration, queue: work}, {set: {count: '${count + 1}'}}]
            until: count == 3
      - try: [{fail: Sold out, code: sold-out}]
        catch: [{job: compensate, queue: work}, {set: {caught: '${error.code}: ${error.message}'}}]
      - try:
          - parallel: [{fail: Declined, code: declined}, {job: sibling, queue: work}]
        catch: [{set: {siblingError: '${error.code}'}}]
      - graph:
          left: {noop: {}, on-success: [join]}
          right: {job: branch, queue: work, on-success: [join]}
          join: {join: all, job: joined, queue: work}
