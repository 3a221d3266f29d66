steps:
  - group: orderId
    steps:
      - {job: pack, retry: 2, cancel-grace: 10m}
