# Counts the stock for a batch of sales, and meets closing/sales.
variables:
  batch: {required: true}
steps:
  - job: count-stock
  - sync: close-batch
    needs: {closing/sales: 1, closing/stock: 1}
    session: batch
