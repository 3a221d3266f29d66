steps:
  - try: [{await: never, timeout: 1s}]
    catch: [{set: {caught: '${error.code}'}}]
