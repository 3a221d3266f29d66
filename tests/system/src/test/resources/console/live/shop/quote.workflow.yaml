steps:
  - task: Quote ${orderId}
    role: supplier
