- name: tells the requester when the manager does not approve
  workflow: office/purchase
  variables: {Item wanted: a desk lamp, Requester's email: desk@example.org}
  jobs:
    Decide on ${Item wanted}: {after: 1d, complete: {Manager's approval: false}}
  expect:
    jobs: [email]
    inputs: {email: {to: desk@example.org, subject: Not approved}}
