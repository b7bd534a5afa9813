# A policy with a halt from an earlier cluster.
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "2"
  uid: 9d0d6cd4fec8
spec:
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  rollout:
    promoted:
      halt:
      - at: "2027-01-04T00:00:00Z"
        cause: Blocked
        reason: it is blocked on an instance of the earlier cluster
        target: 7.2.10
  schedule:
    always: true
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.9
      - version: 7.2.10
