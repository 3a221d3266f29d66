steps:
  - {job: prepare-left, queue: work}
  - sync: meet
    session: pair
    needs: {pair/left: 1, pair/right: 1}
