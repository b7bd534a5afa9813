# What the tick finds in the cluster: a policy, an instance that is behind, and one that is suspended.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: redis
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {always: true}
  version:
    fieldPath: spec.version
    running: instance.status.version
    source:
      list: [{version: 7.2.8}, {version: 7.2.10}]
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  name: cart
  namespace: shop
  uid: 00000000-0000-0000-0000-000000000001
spec: {version: 7.2.8}
status:
  version: 7.2.8
  conditions:
    - {type: Ready, status: "True"}
    - {type: Synced, status: "True"}
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  name: sessions
  namespace: shop
  uid: 00000000-0000-0000-0000-000000000002
  annotations:
    maintenance.fn.crossplane.io/suspend: "true"
spec: {version: 7.2.8}
