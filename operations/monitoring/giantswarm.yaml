# The four metrics of Giant Swarm's upgrade-schedule-operator, for the policy workload-clusters. They need the per-instance series.
# As in that operator, succeeded_total counts the writes that landed, and not the upgrades that passed verification.
# time is 0 without a schedule, and -1 for a refused request or an unreadable version.
# The series disappear when their Cluster is deleted. A counter's series also disappears when its run leaves the record's history.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: function-maintenance-giantswarm
  namespace: crossplane-system
spec:
  groups:
    - name: function-maintenance-giantswarm
      rules:
        - record: upgrade_schedule_operator_cluster_scheduled_upgrades_applied_total
          expr: |
            sum by (cluster_namespace, cluster_id, origin_version, target_version) (label_replace(label_replace(label_replace(label_replace(
              maintenance_instance_requested_upgrades{policy="workload-clusters"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds),
              "cluster_namespace", "$1", "instance_namespace", "(.*)"), "cluster_id", "$1", "instance_name", "(.*)"),
              "origin_version", "$1", "from", "(.*)"), "target_version", "$1", "to", "(.*)"))
        - record: upgrade_schedule_operator_cluster_scheduled_upgrades_succeeded_total
          expr: |
            sum by (cluster_namespace, cluster_id, origin_version, target_version) (label_replace(label_replace(label_replace(label_replace(
              maintenance_instance_requested_upgrades{policy="workload-clusters", write="landed"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds),
              "cluster_namespace", "$1", "instance_namespace", "(.*)"), "cluster_id", "$1", "instance_name", "(.*)"),
              "origin_version", "$1", "from", "(.*)"), "target_version", "$1", "to", "(.*)"))
        - record: upgrade_schedule_operator_cluster_scheduled_upgrades_failed_total
          expr: |
            sum by (cluster_namespace, cluster_id, origin_version, target_version) (label_replace(label_replace(label_replace(label_replace(
              maintenance_instance_requested_upgrades{policy="workload-clusters", write="rejected"}
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds),
              "cluster_namespace", "$1", "instance_namespace", "(.*)"), "cluster_id", "$1", "instance_name", "(.*)"),
              "origin_version", "$1", "from", "(.*)"), "target_version", "$1", "to", "(.*)"))
        - record: upgrade_schedule_operator_cluster_scheduled_upgrades_time
          expr: |
            sum by (cluster_namespace, cluster_id, origin_version, target_version) (label_replace(label_replace(label_replace(label_replace(
              (
                maintenance_instance_next_upgrade_timestamp_seconds{policy="workload-clusters", requested_by="annotation"}
                or on (instance, instance_namespace, instance_name) -1 * maintenance_instance_info{policy="workload-clusters", reason=~"RequestRefused|InvalidVersion"}
                or on (instance, instance_namespace, instance_name) 0 * maintenance_instance_info{policy="workload-clusters"}
              )
                and on (policy, instance) topk by (policy) (1, maintenance_last_tick_timestamp_seconds),
              "cluster_namespace", "$1", "instance_namespace", "(.*)"), "cluster_id", "$1", "instance_name", "(.*)"),
              "origin_version", "$1", "from", "(.*)"), "target_version", "$1", "to", "(.*)"))
