# Of several replicas, the one that ran the last tick has the current gauges. Each topk picks it.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: function-maintenance
  namespace: crossplane-system
spec:
  groups:
    - name: function-maintenance
      rules:
        - alert: MaintenanceTickStalled
          # The second half is for when nothing ticks at all, so that no policy is known.
          expr: |
            max by (policy) (maintenance_policy_info)
              unless on (policy) (time() - maintenance_last_tick_timestamp_seconds < 600)
            or absent(maintenance_policy_info)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: No tick has finished for {{ or $labels.policy "any policy" }}
            description: Runs in flight stand still, and nothing is rolled back. Run kubectl maintenance doctor.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#no-tick-finishes
        - alert: MaintenanceRolloutHalted
          expr: |
            max by (policy, target) (
              maintenance_rollout_halted and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The rollout of {{ $labels.target }} is halted for {{ $labels.policy }}
            description: Run kubectl maintenance status {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-rollout-is-halted
        - alert: MaintenanceRollbackFailed
          # The second half is for a function that runs with --instance-metrics=false.
          expr: |
            max by (policy, instance_namespace, instance_name) (
              maintenance_instance_info{phase="Failed", reason="RollbackFailed"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            )
            or on (policy) sum by (policy) (
              maintenance_instances{phase="Failed", reason="RollbackFailed"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: >-
              A rollback failed on
              {{ if $labels.instance_name }}{{ with $labels.instance_namespace }}{{ . }}/{{ end }}{{ $labels.instance_name }}, an instance
              {{- else }}{{ $value }} of the instances{{ end }} of {{ $labels.policy }}
            description: >-
              The service is unhealthy. To see the ways out, run: kubectl maintenance
              {{ if $labels.instance_name }}explain {{ $labels.policy }} {{ with $labels.instance_namespace }}{{ . }}/{{ end }}{{ $labels.instance_name }}
              {{- else }}status {{ $labels.policy }}{{ end }}
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-rollback-has-failed
        - alert: MaintenanceInstanceFailed
          # The second half is for a function that runs with --instance-metrics=false.
          expr: |
            max by (policy, instance_namespace, instance_name) (
              maintenance_instance_info{phase="Failed", reason!="RollbackFailed"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            )
            or on (policy) sum by (policy) (
              maintenance_instances{phase="Failed", reason!="RollbackFailed"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: >-
              A change or a restore failed on
              {{ if $labels.instance_name }}{{ with $labels.instance_namespace }}{{ . }}/{{ end }}{{ $labels.instance_name }}, an instance
              {{- else }}{{ $value }} of the instances{{ end }} of {{ $labels.policy }}
            description: >-
              It was not rolled back. To see the ways out, run: kubectl maintenance
              {{ if $labels.instance_name }}explain {{ $labels.policy }} {{ with $labels.instance_namespace }}{{ . }}/{{ end }}{{ $labels.instance_name }}
              {{- else }}status {{ $labels.policy }}{{ end }}
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#an-instance-has-failed
        - alert: MaintenanceOutage
          expr: |
            max by (policy) (
              maintenance_fleet_reason{reason="Outage"} and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            )
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Many instances of {{ $labels.policy }} that no upgrade is changing have turned unhealthy
            description: Maintenance waits, and goes on by itself afterwards. Run kubectl maintenance status {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#there-is-an-outage
        - alert: MaintenanceBackupsFailing
          expr: |
            max by (policy) (
              maintenance_instances_backup_failing and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 0
          for: 2h
          labels: {severity: warning}
          annotations:
            summary: The last backup failed on {{ $value }} of the instances of {{ $labels.policy }}
            description: They are not upgraded without one. Run kubectl maintenance history {{ $labels.policy }} --outcome BackupFailed.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#backups-are-failing
        - alert: MaintenanceFleetFallingBehind
          # Set the 30 days above what your freezes, rests, soaks, notice and windows add up to.
          expr: |
            max by (policy) (
              maintenance_longest_behind_seconds and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 30 * 86400
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: An instance of {{ $labels.policy }} has waited for an upgrade for over 30 days
            description: kubectl maintenance simulate {{ $labels.policy }} tells who waits for what.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#the-fleet-falls-behind
        - alert: MaintenanceAdvisoryDeadline
          expr: |
            min by (policy) (
              maintenance_advisory_deadline_timestamp_seconds and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) < time() + 12 * 3600
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: An instance of {{ $labels.policy }} is still exposed to an advisory whose deadline is near or past
            description: Run kubectl maintenance exposure {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#instances-are-exposed
        - alert: MaintenanceExposureUnknown
          expr: |
            max by (policy) (
              maintenance_instances_exposure_unknown and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 0
          for: 6h
          labels: {severity: warning}
          annotations:
            summary: It is not known whether instances of {{ $labels.policy }} are exposed
            description: Run kubectl maintenance exposure {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#instances-are-exposed
        - alert: MaintenanceTaskFailing
          expr: |
            max by (policy, task) (
              maintenance_tasks_failing and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) > 0
          for: 2h
          labels: {severity: warning}
          annotations:
            summary: The task {{ $labels.task }} fails on {{ $value }} of the instances of {{ $labels.policy }}
            description: Run kubectl maintenance status {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-task-fails-or-is-late
        - alert: MaintenanceTaskDeadline
          expr: |
            min by (policy, task) (
              maintenance_task_deadline_timestamp_seconds and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            ) < time() + 12 * 3600
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The task {{ $labels.task }} is still due on an instance of {{ $labels.policy }}, and its deadline is near or past
            description: Run kubectl maintenance plan {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-task-fails-or-is-late
        - alert: MaintenanceFleetStandsStill
          expr: |
            max by (policy, reason) (
              maintenance_fleet_reason{reason!~"RolloutHalted|Outage|ApprovalNeeded"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds)
            )
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Policy {{ $labels.policy }} is held up by {{ $labels.reason }}
            description: Run kubectl maintenance status {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#a-fleet-stands-still
        - alert: MaintenanceNewsUndelivered
          # The second half is for a Notify that does not run, as when its Secret is missing.
          expr: |
            min by (policy, receiver) (
              maintenance_receiver_up and on (policy, instance) topk by (policy) (1, maintenance_last_notify_timestamp_seconds)
            ) == 0
            or max by (policy) (maintenance_receivers) > 0
              unless on (policy) (time() - maintenance_last_notify_timestamp_seconds < 600)
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The news of {{ $labels.policy }} does not reach {{ or $labels.receiver "its receivers" }}
            description: It is kept for a week. Run kubectl maintenance doctor {{ $labels.policy }}.
            runbook_url: https://github.com/function-maintenance/function-maintenance/blob/main/docs/paged.md#notifications-do-not-arrive
