# A claim whose versions are a registry's tags, released in waves.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: postgresql
spec:
  operations: {}
  instances:
    apiVersion: db.example.org/v1
    kind: PostgreSQL
    # The pairs have a policy of their own, in ../hooks.
    selector:
      matchExpressions: [{key: topology, operator: NotIn, values: [pair]}]
  schedule:
    windows: ["Tue,Wed 01:00-05:00"]
    minRemaining: 1h
  version:
    fieldPath: spec.version
    running: instance.?status.version.orValue('')
    source:
      oci: {repository: registry.example.org/postgres}
    # PostgreSQL's versions have two parts, so its fixes are minor versions.
    allow: Minor
    minimumAge: 7d
  backup:
    cloudNativePG:
      namespace: instance.status.instanceNamespace
      cluster: instance.metadata.name
      # The Cluster must have spec.backup.volumeSnapshot.
      method: volumeSnapshot
    every: 1d
  rollout:
    maxConcurrent: 5
    slowStart: true
    waves:
      - {name: test, selector: {matchLabels: {env: test}}, soak: 2d}
      - {name: canary, size: 5%, soak: 1d}
      - {name: production, approval: true}
  verify:
    stableFor: 5m
