server.port: 8082
# The list must stay reachable while the engine is down, because its header reports that outage.
management.endpoint.health.group.readiness.exclude: engineClock,offsetGap
