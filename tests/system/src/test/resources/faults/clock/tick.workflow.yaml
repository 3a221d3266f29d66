schedules: [{cron: "*/2 * * * * *", zone: UTC}]
steps: [{noop: {}}]
