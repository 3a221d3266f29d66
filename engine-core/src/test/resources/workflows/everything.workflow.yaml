description: Every key of the language, once.
variables:
  countryCode: {required: true, description: Where it goes}
  channel: {default: web}
schedules:
  - {cron: 30 6 * * MON-FRI, zone: Europe/Oslo, variables: {countryCode: NO}}
steps:
  - job: charge
    id: payment
    description: Takes the money
    queue: payments
    input: {cents: "${amount * 100}", note: "Größe ${size}"}
    timeout: 30s
    run-timeout: 10s
    cancel-grace: 1m
    retry: {attempts: 3, delay: 5s, backoff: 2, max-delay: 1m, jitter: 0.5}
    on-failure: suspend
  - task: Review ${orderId}
    role: risk
    agent: ${reviewer}
    data: {amount: "${amount}"}
    fields:
      approved: boolean
      reason: {type: text, required: true, label: Why, options: [fraud, stock]}
  - sql: select sku from item where order_id = ${orderId}
    datasource: shop
    into: skus
    as: column
  - email:
      to: ${customer.email}
      subject: Your order
      body: |
        It is on its way.
  - if: amount > 100
    then:
      - call: shop/insure
        variables: {value: "${amount}"}
        into: policy
    else:
      - add-order: shop/survey
  - foreach: sku
    in: skus
    concurrency: 2
    collect: label
    into: labels
    steps:
      - set: {label: "${sku}-1", order.packed: true}
  - repeat: [{sleep: 1m}, {job: poll}]
    until: done
    max: 10
  - repeat: [{await: change}]
    while: open
  - parallel:
      - steps: [{noop: {}}]
      - try: [{job: print}]
        catch: [{fail: "${error.message}", code: printer}]
  - group: countryCode + '-' + channel
    max-wait: 5m
    steps:
      - sync: truck
        needs: {shop/checkout: 2, depot/truck: 1}
        session: countryCode
  - graph:
      stock: {job: check-stock, on-success: [ship], on-complete: [audit]}
      fraud:
        job: check-fraud
        on-success: [{to: cleared, if: score < 50}, {to: review, if: score >= 50}]
        on-error: [review]
      review: {task: Review the order, on-success: [cleared], on-error: [noop]}
      cleared: {join: one, cancel-rest: true, noop: {}, on-success: [ship]}
      ship: {join: [stock, cleared], job: ship, on-success: audit}
      audit: {join: active, job: audit}
