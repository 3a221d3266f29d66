- name: posts the ledger once the stock of the same batch is counted
  workflow: closing/sales
  variables: {batch: 7}
  events:
    - {after: 1h, type: order.add, orderId: stock-8, workflow: closing/stock, variables: {batch: 8}}
    - {after: 2h, type: order.add, orderId: stock-7, workflow: closing/stock, variables: {batch: 7}}
  expect:
    - {after: 90m, waits-at: [close-batch], jobs: [sum-sales]}
    - state: completed
      jobs: [sum-sales, post-ledger]
      orders: {stock-7: {state: completed}, stock-8: {waits-at: [close-batch]}}
