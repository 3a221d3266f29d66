# The session is fixed, because the default is the plan day and the fixture is read on a later day.
steps:
  - {sync: barrier, session: "'fixed'", needs: {barrier: 4}}
