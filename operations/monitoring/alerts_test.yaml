# For promtool test rules. alerts.rules.yaml and giantswarm.rules.yaml are the specs of the two PrometheusRules.
rule_files: [alerts.rules.yaml, giantswarm.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy fleet, beside a replica whose last tick saw trouble
    interval: 1m
    input_series:
      - {series: 'maintenance_policy_info{policy="redis", instance="a"}', values: 1x200}
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 1+60x200}
      - {series: 'maintenance_rollout_halted{policy="redis", instance="a", target="7.2.10"}', values: 0x200}
      - {series: 'maintenance_instances_backup_failing{policy="redis", instance="a"}', values: 0x200}
      - {series: 'maintenance_longest_behind_seconds{policy="redis", instance="a"}', values: 86400x200}
      - {series: 'maintenance_receivers{policy="redis", instance="a"}', values: 0x200}
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="b"}', values: 0x200}
      - {series: 'maintenance_rollout_halted{policy="redis", instance="b", target="7.2.10"}', values: 1x200}
      - {series: 'maintenance_instances{policy="redis", instance="b", phase="Failed", reason="RollbackFailed"}', values: 1x200}
      - {series: 'maintenance_instances_backup_failing{policy="redis", instance="b"}', values: 3x200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 180m, exp_samples: []}

  - name: one policy stops ticking, and another never starts
    interval: 1m
    input_series:
      - {series: 'maintenance_policy_info{policy="redis", instance="a"}', values: 1x60}
      - {series: 'maintenance_policy_info{policy="new", instance="a"}', values: 1x60}
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x10 600x50}
    alert_rule_test:
      - alertname: MaintenanceTickStalled
        eval_time: 25m
        exp_alerts:
          - &new
            exp_labels: {severity: warning, policy: new}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#no-tick-finishes
              summary: No tick has finished for new
              description: &stalled Runs in flight stand still, and nothing is rolled back. Run kubectl maintenance doctor.
      - alertname: MaintenanceTickStalled
        eval_time: 31m
        exp_alerts:
          - *new
          - exp_labels: {severity: warning, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#no-tick-finishes
              summary: No tick has finished for redis
              description: *stalled

  - name: the function is gone
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x20}
    alert_rule_test:
      - alertname: MaintenanceTickStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#no-tick-finishes
              summary: No tick has finished for any policy
              description: *stalled

  - name: everything else goes wrong
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x200}
      - {series: 'maintenance_last_notify_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x200}
      - {series: 'maintenance_rollout_halted{policy="redis", instance="a", target="7.2.10"}', values: 1x200}
      - {series: 'maintenance_instances{policy="redis", instance="a", phase="Failed", reason="RollbackFailed"}', values: 2x200}
      - {series: 'maintenance_instances{policy="redis", instance="a", phase="Failed", reason="VerificationFailed"}', values: 1x200}
      - {series: 'maintenance_instances_backup_failing{policy="redis", instance="a"}', values: 3x200}
      - {series: 'maintenance_longest_behind_seconds{policy="redis", instance="a"}', values: 2600000+60x200}
      - {series: 'maintenance_fleet_reason{policy="redis", instance="a", reason="SourceUnavailable"}', values: 1x200}
      - {series: 'maintenance_receivers{policy="redis", instance="a"}', values: 1x200}
      - {series: 'maintenance_receiver_up{policy="redis", instance="a", receiver="ops"}', values: 0x200}
      - {series: 'maintenance_receivers{policy="mute", instance="a"}', values: 1x200}
    alert_rule_test:
      - alertname: MaintenanceRolloutHalted
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis, target: 7.2.10}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-rollout-is-halted
              summary: The rollout of 7.2.10 is halted for redis
              description: &status Run kubectl maintenance status redis.
      - alertname: MaintenanceRollbackFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-rollback-has-failed
              summary: A rollback failed on 2 of the instances of redis
              description: 'The service is unhealthy. To see the ways out, run: kubectl maintenance status redis'
      - alertname: MaintenanceInstanceFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#an-instance-has-failed
              summary: A change or a restore failed on 1 of the instances of redis
              description: 'It was not rolled back. To see the ways out, run: kubectl maintenance status redis'
      - {alertname: MaintenanceBackupsFailing, eval_time: 90m, exp_alerts: []}
      - alertname: MaintenanceBackupsFailing
        eval_time: 121m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#backups-are-failing
              summary: The last backup failed on 3 of the instances of redis
              description: They are not upgraded without one. Run kubectl maintenance history redis --outcome BackupFailed.
      - alertname: MaintenanceFleetFallingBehind
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#the-fleet-falls-behind
              summary: An instance of redis has waited for an upgrade for over 30 days
              description: kubectl maintenance simulate redis tells who waits for what.
      - alertname: MaintenanceFleetStandsStill
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis, reason: SourceUnavailable}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-fleet-stands-still
              summary: Policy redis is held up by SourceUnavailable
              description: *status
      - alertname: MaintenanceNewsUndelivered
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis, receiver: ops}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#notifications-do-not-arrive
              summary: The news of redis does not reach ops
              description: It is kept for a week. Run kubectl maintenance doctor redis.
          - exp_labels: {severity: warning, policy: mute}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#notifications-do-not-arrive
              summary: The news of mute does not reach its receivers
              description: It is kept for a week. Run kubectl maintenance doctor mute.

  - name: an outage has an alert of its own
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x40}
      - {series: 'maintenance_fleet_reason{policy="redis", instance="a", reason="Outage"}', values: 1x40}
    alert_rule_test:
      - alertname: MaintenanceOutage
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#there-is-an-outage
              summary: Many instances of redis that no upgrade is changing have turned unhealthy
              description: Maintenance waits, and goes on by itself afterwards. Run kubectl maintenance status redis.
      - {alertname: MaintenanceFleetStandsStill, eval_time: 35m, exp_alerts: []}

  - name: a calendar that holds a fleet alerts, and a rest does not
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x40}
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="postgres", instance="a"}', values: 0+60x40}
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="keycloak", instance="a"}', values: 0+60x40}
      - {series: 'maintenance_fleet_reason{policy="redis", instance="a", reason="InvalidCalendar"}', values: 1x40}
      - {series: 'maintenance_fleet_reason{policy="postgres", instance="a", reason="CalendarUnreadable"}', values: 1x40}
      - {series: 'maintenance_instances{policy="keycloak", instance="a", phase="Waiting", reason="Resting"}', values: 1x40}
    alert_rule_test:
      - alertname: MaintenanceFleetStandsStill
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis, reason: InvalidCalendar}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-fleet-stands-still
              summary: Policy redis is held up by InvalidCalendar
              description: Run kubectl maintenance status redis.
          - exp_labels: {severity: warning, policy: postgres, reason: CalendarUnreadable}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-fleet-stands-still
              summary: Policy postgres is held up by CalendarUnreadable
              description: Run kubectl maintenance status postgres.

  - name: the critical alerts name the instance
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x5}
      - {series: 'maintenance_instances{policy="redis", instance="a", phase="Failed", reason="RollbackFailed"}', values: 1x5}
      - {series: 'maintenance_instances{policy="redis", instance="a", phase="Failed", reason="RestoreFailed"}', values: 1x5}
      - {series: 'maintenance_instance_info{policy="redis", instance="a", instance_namespace="shop", instance_name="cart", phase="Failed", reason="RollbackFailed"}', values: 1x5}
      - {series: 'maintenance_instance_info{policy="redis", instance="a", instance_name="shared", phase="Failed", reason="RestoreFailed"}', values: 1x5}
    alert_rule_test:
      - alertname: MaintenanceRollbackFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, policy: redis, instance_namespace: shop, instance_name: cart}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-rollback-has-failed
              summary: A rollback failed on shop/cart, an instance of redis
              description: 'The service is unhealthy. To see the ways out, run: kubectl maintenance explain redis shop/cart'
      - alertname: MaintenanceInstanceFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, policy: redis, instance_name: shared}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#an-instance-has-failed
              summary: A change or a restore failed on shared, an instance of redis
              description: 'It was not rolled back. To see the ways out, run: kubectl maintenance explain redis shared'

  - name: a deadline comes near, and a feed stays down
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x430}
      - {series: 'maintenance_advisory_deadline_timestamp_seconds{policy="redis", instance="a"}', values: 64800x430}
      - {series: 'maintenance_instances_exposure_unknown{policy="redis", instance="a"}', values: 3x430}
    alert_rule_test:
      - {eval_time: 5h, alertname: MaintenanceAdvisoryDeadline}
      - {eval_time: 5h, alertname: MaintenanceExposureUnknown}
      - eval_time: 7h
        alertname: MaintenanceAdvisoryDeadline
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#instances-are-exposed
              summary: An instance of redis is still exposed to an advisory whose deadline is near or past
              description: Run kubectl maintenance exposure redis.
      - eval_time: 7h
        alertname: MaintenanceExposureUnknown
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#instances-are-exposed
              summary: It is not known whether instances of redis are exposed
              description: Run kubectl maintenance exposure redis.

  - name: one task fails, and the deadline of another comes near
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="redis", instance="a"}', values: 0+60x430}
      - {series: 'maintenance_task_deadline_timestamp_seconds{policy="redis", task="certificate", instance="a"}', values: 64800x430}
      - {series: 'maintenance_tasks_failing{policy="redis", task="certificate", instance="a"}', values: 0x430}
      - {series: 'maintenance_tasks_failing{policy="redis", task="rewrite", instance="a"}', values: 2x430}
    alert_rule_test:
      - {eval_time: 1h, alertname: MaintenanceTaskFailing}
      - {eval_time: 5h, alertname: MaintenanceTaskDeadline}
      - eval_time: 7h
        alertname: MaintenanceTaskFailing
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis, task: rewrite}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-task-fails-or-is-late
              summary: The task rewrite fails on 2 of the instances of redis
              description: Run kubectl maintenance status redis.
      - eval_time: 7h
        alertname: MaintenanceTaskDeadline
        exp_alerts:
          - exp_labels: {severity: warning, policy: redis, task: certificate}
            exp_annotations:
              runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-task-fails-or-is-late
              summary: The task certificate is still due on an instance of redis, and its deadline is near or past
              description: Run kubectl maintenance plan redis.

  - name: Giant Swarm's four metrics
    interval: 1m
    input_series:
      - {series: 'maintenance_last_tick_timestamp_seconds{policy="workload-clusters", instance="a"}', values: 0+60x5}
      - {series: 'maintenance_instance_info{policy="workload-clusters", instance="a", instance_namespace="org", instance_name="due", reason="Scheduled"}', values: 1x5}
      - {series: 'maintenance_instance_info{policy="workload-clusters", instance="a", instance_namespace="org", instance_name="done"}', values: 1x5}
      - {series: 'maintenance_instance_info{policy="workload-clusters", instance="a", instance_namespace="org", instance_name="typo", reason="RequestRefused"}', values: 1x5}
      - series: maintenance_instance_next_upgrade_timestamp_seconds{policy="workload-clusters", instance="a", instance_namespace="org", instance_name="due", from="15.2.1", to="16.0.0", requested_by="annotation"}
        values: 5000x5
      - series: maintenance_instance_requested_upgrades{policy="workload-clusters", instance="a", instance_namespace="org", instance_name="done", from="15.2.1", to="16.0.0", write="landed"}
        values: 1x5
      - series: maintenance_instance_requested_upgrades{policy="workload-clusters", instance="a", instance_namespace="org", instance_name="done", from="15.2.1", to="16.0.0", write="rejected"}
        values: 2x5
    promql_expr_test:
      - expr: '{__name__=~"upgrade_schedule_operator_.*"}'
        eval_time: 3m
        exp_samples:
          - {labels: 'upgrade_schedule_operator_cluster_scheduled_upgrades_time{cluster_namespace="org", cluster_id="due", origin_version="15.2.1", target_version="16.0.0"}', value: 5000}
          - {labels: 'upgrade_schedule_operator_cluster_scheduled_upgrades_time{cluster_namespace="org", cluster_id="done"}', value: 0}
          - {labels: 'upgrade_schedule_operator_cluster_scheduled_upgrades_time{cluster_namespace="org", cluster_id="typo"}', value: -1}
          - {labels: 'upgrade_schedule_operator_cluster_scheduled_upgrades_applied_total{cluster_namespace="org", cluster_id="done", origin_version="15.2.1", target_version="16.0.0"}', value: 3}
          - {labels: 'upgrade_schedule_operator_cluster_scheduled_upgrades_succeeded_total{cluster_namespace="org", cluster_id="done", origin_version="15.2.1", target_version="16.0.0"}', value: 1}
          - {labels: 'upgrade_schedule_operator_cluster_scheduled_upgrades_failed_total{cluster_namespace="org", cluster_id="done", origin_version="15.2.1", target_version="16.0.0"}', value: 2}
