# Git says which version an instance takes, and this policy says when.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: redis-from-git
spec:
  operations:
    watchLabels: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
    selector:
      matchLabels: {versions: git}
  schedule:
    windows: ["Mon-Thu 22:00-04:00"]
  version:
    desired: instance.spec.version
    fieldPath: spec.appliedVersion
    running: instance.?status.version.orValue('')
    source:
      list: [{version: 7.2.8}, {version: 7.2.10}, {version: 7.2.11}]
  backup:
    k8up:
      paths: "['/data/data']"
      stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.?replicas.orValue(1) == 0"}
  verify:
    stableFor: 2m
