- name: takes the payment and has each supplier send their part
  workflow: shop/retail
  variables: &order {order: {number: A1}, customer: {id: 1}}
  jobs: &jobs
    read order: {complete: {result: {number: A1, total: 19.90, paid: false}}}
    read customer: {complete: {result: {id: 1, name: Customer, email: customer@example.com}}}
    Take the payment: {after: 1h, complete: {}}
    query suppliers: {complete: {result: [north, south]}}
    query lines: {complete: {result: [{article: tea, quantity: 2}]}}
    Send the goods: {after: 3d, complete: {tracking: T1}}
  expect:
    - {after: 1d, waits-at: [Send the goods, Send the goods]}
    - state: completed
      jobs: [read order, read customer, write order.paid, mail receipt,
             query suppliers, query lines, query lines, mail dispatch note]
      inputs:
        write order.paid: {parameters: [A1]}
        mail receipt: {to: customer@example.com, subject: Payment for order A1}

- name: waits for the mail server
  workflow: shop/retail
  variables: *order
  jobs:
    <<: *jobs
    mail dispatch note: [{fail: {code: mail-unavailable}}, {complete: {}}]
  expect: {state: completed}
