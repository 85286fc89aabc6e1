# For `promtool test rules`.
rule_files: [prometheus-alerts.yaml]
tests:
  - name: a paused route is not overdue, and raises its own alert after an hour
    interval: 1m
    input_series:
      - {series: 'tarry_oldest_overdue_seconds{route="paused",instance="a"}', values: 0+60x70}
      - {series: 'tarry_oldest_overdue_seconds{route="stuck",instance="a"}', values: 0+60x70}
      - {series: 'tarry_paused{route="paused",instance="a"}', values: 1+0x70}
      - {series: 'tarry_paused{route="stuck",instance="a"}', values: 0+0x70}
    promql_expr_test:
      - expr: sum by (alertname, route) (ALERTS{alertstate="firing",route!=""})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="TarryRecordsOverdue",route="stuck"}', value: 1}
          - {labels: '{alertname="TarryRoutePaused",route="paused"}', value: 1}
  - name: an idle instance beside a busy one is no alert, and each kind of trouble is
    interval: 1m
    input_series:
      - {series: 'tarry_build_info{instance="a"}', values: 1+0x10}
      - {series: 'tarry_partitions{route="well",instance="a"}', values: 4+0x10}
      - {series: 'tarry_partitions{route="well",instance="b"}', values: 0+0x10}
      - {series: 'tarry_partitions{route="ill",instance="a"}', values: 0+0x10}
      - {series: 'tarry_blocked{route="ill",instance="a"}', values: 2+0x10}
      - {series: 'tarry_stalled_partitions{route="ill",instance="a"}', values: 1+0x10}
      - {series: 'tarry_dead_letters_total{route="well",instance="a"}', values: 7+0x10}
      - {series: 'tarry_dead_letters_total{route="ill",instance="a"}', values: 0+1x10}
      - {series: 'tarry_expired_total{route="ill",instance="a"}', values: 0+0x10}
      - {series: 'tarry_dropped_total{route="ill",instance="a"}', values: 0+1x10}
    promql_expr_test:
      - expr: sum by (alertname, route) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="TarryRouteHasNoOwner",route="ill"}', value: 1}
          - {labels: '{alertname="TarryRecordsBlocked",route="ill"}', value: 1}
          - {labels: '{alertname="TarryPartitionsStalled",route="ill"}', value: 1}
          - {labels: '{alertname="TarryDeadLetters",route="ill"}', value: 1}
          - {labels: '{alertname="TarryRecordsLost",route="ill"}', value: 1}
