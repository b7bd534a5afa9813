# A made-up fleet to try the CLI on, without a cluster:
#   kubectl maintenance simulate -f operations/examples/fleet
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {timeZone: Europe/Zurich, windows: ["Mon-Thu 22:00-04:00"]}
  version:
    fieldPath: spec.version
    running: instance.?status.version.orValue('')
    source: {list: [{version: 7.2.8}, {version: 7.2.11}]}
  backup:
    volumeSnapshot: {claim: "'data-' + instance.metadata.name + '-0'"}
  rollout:
    maxConcurrent: 2
    waves:
      - {name: test, selector: {matchLabels: {env: test}}, soak: 2d}
      - {name: canary, size: 1, soak: 1d}
      - {name: rest}
---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: shop-test, name: cart, labels: {env: test}}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: blog-test, name: pages, labels: {env: test}}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: shop, name: cart}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: shop, name: sessions}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: blog, name: pages}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: mail, name: queue}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  namespace: search
  name: index
  annotations: {maintenance.fn.crossplane.io/window: "Sun 02:00+4h"}
spec: {version: 7.2.8}
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  namespace: billing
  name: invoices
  annotations:
    maintenance.fn.crossplane.io/suspend: "true"
    maintenance.fn.crossplane.io/suspend-reason: year-end close
spec: {version: 7.2.8}
