steps:
  - if: n > 0
    then: [{call: countdown, variables: {n: '${n - 1}'}, into: child}]
    else: [{job: leaf, queue: work}]
