# Takes the payment if it is still due, has each supplier send their part, and tells the customer.
# retail-wftk.workflow.xml is the same process as a wftk definition.
variables:
  order: {required: true}      # {"number": "A1"}
  customer: {required: true}   # {"id": 1}
steps:
  - id: read order
    sql: select number, total, paid from shop.orders where number = ${order.number}
    into: order
    as: row
  - id: read customer
    sql: select id, name, email from shop.customers where id = ${customer.id}
    into: customer
    as: row

  - if: '!order.paid'
    then:
      - task: Take the payment
        role: merchant
        data:
          order.number: ${order.number}
          order.total: ${order.total}
      - id: write order.paid
        sql: update shop.orders set paid = true where number = ${order.number}
      - id: mail receipt
        email:
          to: ${customer.email}
          subject: Payment for order ${order.number}
          body: |-
            Dear ${customer.name},

            We have received ${order.total} EUR. Your order is on its way to our suppliers.

  - id: query suppliers
    sql: select distinct supplier from shop.order_lines where order_number = ${order.number} order by 1
    into: suppliers
    as: column
  - foreach: supplier
    in: suppliers
    steps:
      - id: query lines
        sql: |
          select article, quantity from shop.order_lines
          where order_number = ${order.number} and supplier = ${supplier}
          order by article
        into: lines
      - task: Send the goods
        role: supplier
        agent: ${supplier}
        data:
          lines: ${lines}
        fields:
          tracking: text

  - id: mail dispatch note
    email:
      to: ${customer.email}
      subject: Order ${order.number} has been sent
      body: |-
        Dear ${customer.name},

        All parts of your order have left our suppliers.
