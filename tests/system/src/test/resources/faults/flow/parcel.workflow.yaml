steps:
  - group: country
    steps:
      - graph:
          stock: {job: check-stock, queue: work, on-success: [ship]}
          fraud: {job: flaky, queue: work, retry: {attempts: 3, delay: 100ms}, on-success: [ship]}
          ship: {join: all, job: ship, queue: work}
  - foreach: item
    in: "[1, 2, 3]"
    steps: [{job: pick, queue: work}]
  - sleep: 300ms
