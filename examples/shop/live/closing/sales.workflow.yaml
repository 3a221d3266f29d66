# Books a batch of sales, once closing/stock has counted the same batch.
variables:
  batch: {required: true}
steps:
  - job: sum-sales
  - sync: close-batch
    needs: {closing/sales: 1, closing/stock: 1}
    session: batch
  - job: post-ledger
