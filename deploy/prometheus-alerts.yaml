# Prometheus alert rules for Tarry. docs/runbook.md says what to do about each alert.
groups:
  - name: tarry
    rules:
      - alert: TarryDown
        expr: absent(tarry_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No instance of Tarry is being scraped."
      - alert: TarryRouteHasNoOwner
        expr: sum by (route) (tarry_partitions) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No instance owns a partition of the route {{ $labels.route }}."
      - alert: TarryRecordsBlocked
        expr: sum by (route) (tarry_blocked) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The route {{ $labels.route }} has given up on {{ $value }} records, which wait for an operator."
      - alert: TarryRecordsOverdue
        expr: max by (route) (tarry_oldest_overdue_seconds) > 60 unless on (route) max by (route) (tarry_paused) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A record of the route {{ $labels.route }} is {{ $value | humanizeDuration }} overdue."
      - alert: TarryPartitionsStalled
        expr: sum by (route) (tarry_stalled_partitions) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions of the route {{ $labels.route }} do not advance."
      - alert: TarryRoutePaused
        expr: max by (route) (tarry_paused) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The route {{ $labels.route }} has been paused for an hour."
      - alert: TarryDeadLetters
        expr: sum by (route) (increase(tarry_dead_letters_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The route {{ $labels.route }} has written dead letters."
      - alert: TarryRecordsLost
        expr: sum by (route) (increase(tarry_expired_total[10m]) + increase(tarry_dropped_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Records of the route {{ $labels.route }} were dropped, or deleted before they were read."
