steps:
  - id: customs
    group: country
    steps:
      - await: cleared
  - job: ship
