server.port: 8081
# These two components affect only some orders, so the instance stays ready.
management.endpoint.health.group.readiness.exclude: jobTopics,inputGaps
