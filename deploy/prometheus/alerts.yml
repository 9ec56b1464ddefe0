groups:
  - name: sparkwire
    rules:
      - alert: SparkwireDown
        expr: up{job="sparkwire"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. See its log."

      # The next two alerts name their own cause.
      - alert: SparkwireUnhealthy
        expr: sparkwire_healthy == 0 unless sparkwire_cluster_fault == 1 unless sparkwire_recording_failed == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not ticking. Its /health says why."

      - alert: SparkwireClusterFault
        expr: sparkwire_cluster_fault == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach NATS, or hears no authority."

      - alert: SparkwireRecordingFailed
        expr: sparkwire_recording_failed == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has stopped recording. Make room on its disk, and restart it."

      - alert: SparkwireRestarting
        expr: resets(sparkwire_cpu_seconds_total[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. See its log."

      - alert: SparkwireSlowToSettle
        expr: sparkwire_unsettled_ticks > 5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "NATS is slow to store the ticks of {{ $labels.instance }}, so viewers see them late."

      # Commands begin to be refused at 0.6.
      - alert: SparkwireBusy
        expr: sparkwire_load > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Ticks take over half of the time of {{ $labels.instance }}. Add edges, or lower budgets."

      - alert: SparkwireOverloaded
        expr: rate(sparkwire_overloaded_commands_total[1m]) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is refusing effects of low priority."

      # Some viewers always have bad links, so this takes ten of them, and a fifth of all.
      - alert: SparkwireViewersFallingBehind
        expr: increase(sparkwire_gaps_total[5m]) > clamp_min(sparkwire_connected / 5, 10)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Many viewers of {{ $labels.instance }} fall behind or go silent. Check its network."
