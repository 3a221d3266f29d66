steps:
  - task: Ship ${orderId}
    role: supplier
    agent: ${supplier}
    data: {items: '${items}'}
    fields:
      parcel.weight: {type: number, label: Weight, required: true}
      insured: {type: boolean}
      note: {type: text}
