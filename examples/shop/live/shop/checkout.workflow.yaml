# Checks a new order, declares it to customs, and hands it to the retail process.
variables:
  order: {required: true}
  customer: {required: true}
  country: {required: true}
  process: {default: shop/retail}
steps:
  - graph:
      stock:
        job: reserve-stock
        retry: {attempts: 3, delay: 200ms}
        on-success: [accept]
      fraud:
        job: score-fraud
        on-success: [{to: cleared, if: score < 80}, {to: review, if: score >= 80}]
        on-error: [review]
      review:
        join: one
        task: Review the order
        role: risk
        data: {order: '${order.number}', country: '${country}'}
        fields:
          approved: {type: boolean, required: true}
        on-success: [{to: cleared, if: approved}, {to: refuse, if: '!approved'}]
      refuse: {fail: The order did not pass the review., code: refused}
      cleared: {join: one, noop: {}, on-success: [accept]}
      accept: {join: all, job: confirm-order}

  # The customs desk works on one country at a time.
  - id: customs
    group: country
    steps:
      - job: declare-customs

  - id: hand-over
    add-order: ${process}
    variables: {order: '${order}', customer: '${customer}'}
