steps:
  - foreach: item
    in: items
    steps:
      - {id: pick, noop: {}}
