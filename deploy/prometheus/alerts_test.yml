# For `promtool test rules`. A series has a value for each minute, and a test with no exp_alerts expects none.
rule_files: [alerts.yml]

tests:
  - name: a server is down, but not for a quick restart or another job
    interval: 1m
    input_series:
      - {series: 'up{job="sparkwire", instance="a"}', values: 1 0 1 0 0}
      - {series: 'up{job="other", instance="b"}', values: 0x4}
    alert_rule_test:
      - {alertname: SparkwireDown, eval_time: 1m}
      - alertname: SparkwireDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, job: sparkwire, severity: critical}
            exp_annotations: {summary: "a does not answer. See its log."}

  - name: ill health gives one alert, for its cause
    interval: 1m
    input_series:
      - {series: 'sparkwire_healthy{instance="a"}', values: 1 0 0 0 0 0}
      - {series: 'sparkwire_cluster_fault{instance="a"}', values: 0 0 0 1 1 0}
      - {series: 'sparkwire_recording_failed{instance="a"}', values: 0 0 0 0 0 1}
    alert_rule_test:
      - {alertname: SparkwireUnhealthy, eval_time: 1m}
      - alertname: SparkwireUnhealthy
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a is not ticking. Its /health says why."}
      - {alertname: SparkwireClusterFault, eval_time: 3m}
      - alertname: SparkwireClusterFault
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a cannot reach NATS, or hears no authority."}
      - {alertname: SparkwireUnhealthy, eval_time: 4m}
      - {alertname: SparkwireRecordingFailed, eval_time: 4m}
      - alertname: SparkwireRecordingFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a has stopped recording. Make room on its disk, and restart it."}
      - {alertname: SparkwireUnhealthy, eval_time: 6m}

  - name: the third restart
    interval: 1m
    input_series:
      - {series: 'sparkwire_cpu_seconds_total{instance="a"}', values: 9 1 2 1 2 1}
    alert_rule_test:
      - {alertname: SparkwireRestarting, eval_time: 4m}
      - alertname: SparkwireRestarting
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a keeps restarting. See its log."}

  - name: ticks stay unsettled
    interval: 1m
    input_series:
      - {series: 'sparkwire_unsettled_ticks{instance="a"}', values: 9 1 9 9 9}
      - {series: 'sparkwire_unsettled_ticks{instance="b"}', values: 5x4}
    alert_rule_test:
      - {alertname: SparkwireSlowToSettle, eval_time: 3m}
      - alertname: SparkwireSlowToSettle
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "NATS is slow to store the ticks of a, so viewers see them late."}

  - name: load stays high
    interval: 1m
    input_series:
      - {series: 'sparkwire_load{instance="a"}', values: 0.55x5}
      - {series: 'sparkwire_load{instance="b"}', values: 0.45x5}
    alert_rule_test:
      - {alertname: SparkwireBusy, eval_time: 4m}
      - alertname: SparkwireBusy
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Ticks take over half of the time of a. Add edges, or lower budgets."}

  - name: refusals go on, and are not one burst
    interval: 1m
    input_series:
      - {series: 'sparkwire_overloaded_commands_total{instance="a"}', values: 0 50 50 50+1x3}
    alert_rule_test:
      - {alertname: SparkwireOverloaded, eval_time: 3m}
      - alertname: SparkwireOverloaded
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a is refusing effects of low priority."}

  - name: many viewers fall behind, and not a few or a small share
    interval: 1m
    input_series:
      - {series: 'sparkwire_gaps_total{instance="a"}', values: 0+5x15}
      - {series: 'sparkwire_connected{instance="a"}', values: 100x15}
      - {series: 'sparkwire_gaps_total{instance="b"}', values: 0+5x15}
      - {series: 'sparkwire_connected{instance="b"}', values: 1000x15}
      - {series: 'sparkwire_gaps_total{instance="c"}', values: 0+1x15}
      - {series: 'sparkwire_connected{instance="c"}', values: 2x15}
    alert_rule_test:
      - {alertname: SparkwireViewersFallingBehind, eval_time: 5m}
      - alertname: SparkwireViewersFallingBehind
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Many viewers of a fall behind or go silent. Check its network."}
