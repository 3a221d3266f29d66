orderflow:
  plan-day:
    zone: Europe/Berlin
    start: 22:30
  engine.live: meant/for/another/service
