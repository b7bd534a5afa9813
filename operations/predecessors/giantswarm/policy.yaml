# Replaces Giant Swarm's upgrade-schedule-operator, with the Clusters unchanged.
# After you apply this file, let Crossplane change the Clusters:
#   kubectl maintenance role workload-clusters | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: workload-clusters
spec:
  operations: {}
  instances:
    # Before Cluster API 1.11 this is v1beta1, and the condition below is Ready.
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    selector:
      matchExpressions:
        - {key: release.giantswarm.io/version, operator: Exists}
  suspendWhen:
    - reason: the Cluster is paused
      expression: >-
        instance.?spec.paused.orValue(false) || instance.metadata.?annotations[?'cluster.x-k8s.io/paused'].hasValue()
    - reason: its version is in the text of a ConfigMap, which is not edited; upgrade it from Git
      expression: instance.metadata.labels[?'cluster.x-k8s.io/watch-filter'].orValue('') == 'capi'
  schedule:
    always: true
  version:
    fieldPath: metadata.labels[release.giantswarm.io/version]
    onRequestOnly: true
    allow: Major
    source:
      # The releases that tenants may ask for.
      list:
        - version: 15.2.1
        - version: 16.0.0
  requests:
    versionAnnotation: alpha.giantswarm.io/update-schedule-target-release
    timeAnnotation: alpha.giantswarm.io/update-schedule-target-time
    announceReason: ClusterUpgradeAnnouncement
    announce: 15m
    minimumLead: 16m
  # No backend here can back up a whole cluster. Without this line, a major upgrade waits.
  backup: {none: {}}
  rollout:
    maxConcurrent: 100%
  verify:
    conditions: [Available]
    # A Cluster's status does not name its release, so a run shows only that the Cluster stays available.
    assumeArrival: true
    stableFor: 30m
    timeout: 3h
  # A cluster cannot be downgraded.
  onFailure: Halt
