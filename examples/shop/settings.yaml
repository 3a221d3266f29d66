orderflow:
  # The rows behind the records of shop/retail-wftk.
  records:
    order: {table: shop.orders, key: number}
    customer: {table: shop.customers, key: id}
  mail:
    from: Example Shop <orders@shop.example>
  latecomer:
    checks:
      # People take their time, so a second or two over the average is no cause for alarm.
      default: {min-excess: 4s}
