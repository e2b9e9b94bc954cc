# For `promtool test rules`: of three cards, only the one that stays slow raises an alert.
rule_files: [../../integrations/prometheus/alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - { series: 'sonde_ceiling_bytes_per_second{device="slow",ceiling="memory.read"}', values: 100x100 80x40 }
      - { series: 'sonde_ceiling_bytes_per_second{device="noisy",ceiling="memory.read"}', values: 100x100 95x40 }
      - { series: 'sonde_ceiling_bytes_per_second{device="busy",ceiling="memory.read"}', values: 100x100 80x40 }
      - { series: 'sonde_ceiling_disturbed{device="slow",ceiling="memory.read"}', values: 0x140 }
      - { series: 'sonde_ceiling_disturbed{device="noisy",ceiling="memory.read"}', values: 0x140 }
      - { series: 'sonde_ceiling_disturbed{device="busy",ceiling="memory.read"}', values: 0x140 }
      - { series: 'sonde_ceiling_timestamp_seconds{device="slow",ceiling="memory.read"}', values: 0+300x140 }
      - { series: 'sonde_ceiling_timestamp_seconds{device="noisy",ceiling="memory.read"}', values: 0+300x140 }
      # One slow figure, and then a job keeps the card from being measured again.
      - { series: 'sonde_ceiling_timestamp_seconds{device="busy",ceiling="memory.read"}', values: 0+300x100 30300x40 }
      - { series: sonde_usable_gpus, values: 3x100 2x40 }
      - { series: sonde_export_timestamp_seconds, values: 0x140 }
      - { series: 'sonde_backend_state{backend="cuda",state="failed"}', values: 0x100 1x40 }
    promql_expr_test:
      - expr: count(ALERTS)
        eval_time: 2h
        exp_samples: []
      - expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        eval_time: 690m
        exp_samples:
          - { labels: '{alertname="SondeDeviceSlow",device="slow"}', value: 1 }
          - { labels: '{alertname="SondeGpuLost"}', value: 1 }
          - { labels: '{alertname="SondeExportStale"}', value: 1 }
          - { labels: '{alertname="SondeBackendFailed"}', value: 1 }
