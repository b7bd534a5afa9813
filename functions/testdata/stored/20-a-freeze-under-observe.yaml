# A record with status.freeze and status.observeOnly.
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
  backup:
    none: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  mode: Observe
  rollout:
    maxConcurrent: 100%
    waves:
    - name: all
  schedule:
    always: true
  verify:
    assumeArrival: true
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceCalendar
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: company
  resourceVersion: "4"
  uid: 8a5b829ee445
spec:
  freezes:
  - from: "2027-03-01"
    name: sale
    until: "2027-03-03"
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "10"
  uid: e1fc755d556f
status:
  budget: 1
  calendars:
    digest: a7d252f7f2cd
    names:
    - company
    read: true
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: Waiting
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: Waiting
    status: "False"
    type: UpToDate
  counts:
    failed: 0
    inFlight: 0
    instances: 1
    suspended: 0
    upToDate: 0
    waiting: 1
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"mode":"Observe","schedule":{"always":true},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.10"}]}},"backup":{"none":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true}}'
    uid: 9d0d6cd4fec8
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  observedGeneration: 1
  reasons:
    Frozen: 1
  tally:
    since: "2027-03-01T12:00:00Z"
  told:
  - VersionAvailable 7.2.10
  versions:
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.cart
  namespace: cart
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: de4bb809e330
  resourceVersion: "11"
  uid: cd8ce1bbfc7f
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: de4bb809e330
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: Frozen
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: Frozen
    status: "False"
    type: UpToDate
  freeze:
    calendar: company
    name: sale
    until: "2027-03-04T00:00:00Z"
  message: the freeze "sale" of calendar company lasts until 2027-03-04T00:00:00Z
  nextWindow: "2027-03-04T00:00:00Z"
  notBefore: "2027-03-04T00:00:00Z"
  observeOnly: true
  observedGeneration: 1
  phase: Waiting
  reason: Frozen
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: always
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: cart
  namespace: cart
  resourceVersion: "9"
  uid: de4bb809e330
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
