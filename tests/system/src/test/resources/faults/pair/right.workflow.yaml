steps:
  - {job: prepare-right, queue: work}
  - sync: meet
    session: pair
    needs: {pair/left: 1, pair/right: 1}
