# Cluster API's Clusters that have a ClusterClass. Kubernetes can neither skip a minor version nor go back.
# After you apply this file, let Crossplane change them:
#   kubectl maintenance role kubernetes | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: kubernetes
spec:
  operations: {}
  instances:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    where: has(instance.spec.topology)
  suspendWhen:
    - {reason: the Cluster is paused, expression: "instance.spec.?paused.orValue(false)"}
  schedule:
    windows: ["2nd Tue+2d 20:00+8h"]
    minRemaining: 4h
  version:
    fieldPath: spec.topology.version
    # Cluster API 1.14 reports this. If yours does not, take it out: the conditions below turn while machines are replaced.
    running: instance.?status.controlPlane.versions[?0].version.orValue('')
    source:
      # List the versions for which you have machine images.
      list: [{version: v1.31.9}, {version: v1.32.5}, {version: v1.33.1}]
    step: Minor
  # No backend here can back up a whole cluster. Without this line, a minor upgrade waits.
  backup: {none: {}}
  onFailure: Halt
  rollout:
    maxConcurrent: 2
    slowStart: true
    waves:
      - {name: test, selector: {matchLabels: {env: test}}, soak: 7d}
      # Patch releases go through by themselves.
      - {name: production, approvalFor: Minor}
  verify:
    # Available stays true while machines are replaced, so the others show that the upgrade is over.
    conditions: [Available, TopologyReconciled, ControlPlaneMachinesUpToDate, WorkerMachinesUpToDate]
    stableFor: 10m
    timeout: 4h
