# Run with: orderflow test examples
- name: accepts a low-risk order and hands it to the retail process
  workflow: shop/checkout
  variables: &order {order: {number: A1}, customer: {id: 1}, country: DE}
  jobs: &jobs
    score-fraud: {complete: {score: 10}}
    read order: {complete: {result: {number: A1, total: 19.90, paid: true}}}
    read customer: {complete: {result: {id: 1, name: Customer, email: customer@example.com}}}
    query suppliers: {complete: {result: []}}
  expect:
    state: completed
    jobs: [reserve-stock, score-fraud, confirm-order, declare-customs,
           read order, read customer, query suppliers, mail dispatch note]

- name: retries the stock reservation twice
  workflow: shop/checkout
  variables: *order
  jobs:
    <<: *jobs
    reserve-stock: {fail: {code: no-stock}}
  expect:
    state: failed
    error: no-stock
    jobs: [reserve-stock, score-fraud, reserve-stock, reserve-stock]

- name: refuses a risky order that fails the review
  workflow: shop/checkout
  variables: *order
  jobs:
    score-fraud: {complete: {score: 95}}
    review: {after: 2d, complete: {approved: false}}
  expect:
    - {after: 1d, state: running, waits-at: [review], inputs: {review: {order: A1, country: DE}}}
    - {state: failed, error: refused}

- name: declares one country at a time
  workflow: shop/checkout
  variables: *order
  jobs:
    <<: *jobs
    declare-customs: {after: 10m, complete: {}}
  events:
    - {after: 1m, type: order.add, orderId: french, variables: {<<: *order, country: FR}}
    - {after: 2m, type: order.add, orderId: german, variables: *order}
  expect:
    - after: 11m
      state: completed
      orders: {french: {waits-at: [customs]}, german: {waits-at: [declare-customs]}}
    - after: 12m
      orders: {french: {waits-at: [declare-customs]}, german: {state: completed}}
