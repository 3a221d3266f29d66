steps: [{job: handover}]
