# The workflow that the example clients work with. The variable delaySeconds makes the job slow.
variables:
  name: {required: true}
steps:
  - job: greet
