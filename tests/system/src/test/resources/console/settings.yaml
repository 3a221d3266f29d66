orderflow:
  security:
    users:
      - {name: admin, password: admin-password, roles: operator}
      - {name: auditor, password: auditor-password, roles: viewer}
      - {name: north, password: north-password, roles: supplier}
      - {name: south, password: south-password, roles: supplier}
  latecomer.checks.default: {workflows: shop/slow, absolute: 1s}
