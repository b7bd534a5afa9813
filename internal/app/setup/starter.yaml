apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {}
spec:
  operations: {}
  instances: {}
  schedule:
    timeZone: UTC
    windows: ["Tue-Thu 02:00-05:00"]
    minRemaining: 30m
  version:
    fieldPath: <fill in>
    source:
      list: [{version: <fill in>}]
    allow: Patch
    minimumAge: 7d
  rollout:
    maxConcurrent: 10%
    slowStart: true
    waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]
  verify:
    stableFor: 5m
