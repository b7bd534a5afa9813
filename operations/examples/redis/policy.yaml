# A version 2 composite that follows its Composition's revisions and a list of versions.
# Its Operations are in Git, in operations.yaml. The Helm chart makes those of the other examples.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: redis
spec:
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  suspendWhen:
    - reason: scaled to zero
      expression: instance.spec.?replicas.orValue(1) == 0
  schedule:
    timeZone: Europe/Zurich
    windows: ["Mon-Thu 22:00-04:00", "1st,3rd Sun 02:00+6h"]
    fromInstance: instance.spec.?window.orValue('')
    minRemaining: 30m
    maxDeferral: 60d
    freezes:
      - {name: year-end, from: "2026-12-20", until: "2027-01-04"}
  revision:
    minimumAge: 7d
  version:
    fieldPath: spec.version
    source:
      list:
        - {version: 7.2.8, released: "2026-07-06"}
        - {version: 7.2.9, released: "2026-09-14"}
        - {version: 7.2.10, released: "2026-11-02"}
    allow: Patch
    minimumAge: 3d
  backup:
    k8up:
      namespace: instance.status.instanceNamespace
      paths: "['/data/data']"
      stop:
        fieldPath: spec.replicas
        value: 0
        stopped: instance.status.?replicas.orValue(1) == 0
    reuseWithin: 6h
  rollout:
    maxConcurrent: 10%
  verify:
    checks:
      - name: running
        expression: instance.status.version == target.version
    composed:
      - {apiVersion: infra.example.org/v1, kind: Server}
