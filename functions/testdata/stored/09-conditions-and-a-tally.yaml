# A fleet with conditions and a tally, and a record whose runs name the one before them.
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-02T12:00:00Z"
  generation: 2
  name: redis
  resourceVersion: "22"
  uid: 8af021169e0f
spec:
  backup:
    none: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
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
      - version: 7.2.11
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: ce57a7d9a71e/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: cart
  namespace: cart
  resourceVersion: "27"
  uid: 00a397035118
spec:
  replicas: 1
  version: 7.2.11
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 3
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 3
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.11
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 11
  name: redis
  resourceVersion: "34"
  uid: 91f709c57a5a
status:
  budget: 1
  conditions:
  - lastTransitionTime: "2027-03-02T12:06:00Z"
    message: ""
    observedGeneration: 11
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-02T12:06:00Z"
    message: ""
    observedGeneration: 11
    reason: UpToDate
    status: "True"
    type: UpToDate
  counts:
    failed: 0
    inFlight: 0
    instances: 1
    suspended: 0
    upToDate: 1
    waiting: 0
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"always":true},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.11"}]}},"backup":{"none":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true}}'
    uid: 8af021169e0f
  news:
  - at: "2027-03-02T12:00:00Z"
    id: 6211d00381ce
    kind: VersionAvailable
    message: 7.2.11 is available
    target: 7.2.11
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  observedGeneration: 11
  tally:
    days:
    - day: "2027-03-01"
      digest: 61c3155488aa
      runs: 1
    - day: "2027-03-02"
      digest: 6387926ab872
      runs: 1
    since: "2027-03-01T12:00:00Z"
  targets:
  - target: 7.2.11
    waves:
    - name: all
      ran: true
      soaked: true
      soakingSince: "2027-03-02T12:05:00Z"
  told:
  - VersionAvailable 7.2.11
  totals:
    phases:
      Applying:
        count: 2
        seconds: 240
        upTo:
          "120": 2
      Verifying:
        count: 2
        seconds: 240
        upTo:
          "120": 2
    runs:
      Upgrade/Succeeded: 2
  versions:
  - firstSeen: "2027-03-02T12:00:00Z"
    version: 7.2.11
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 7
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.cart
  namespace: cart
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  resourceVersion: "33"
  uid: b46e0b79a8bd
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  policy: redis
status:
  conditions:
  - lastTransitionTime: "2027-03-02T12:05:00Z"
    message: ""
    observedGeneration: 7
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-02T12:05:00Z"
    message: ""
    observedGeneration: 7
    reason: UpToDate
    status: "True"
    type: UpToDate
  history:
  - evidence:
      generation: 3
    field:
      path: spec.version
    finishedAt: "2027-03-02T12:05:00Z"
    from:
      version: 7.2.10
    id: ce57a7d9a71e
    kind: Upgrade
    message: upgraded from 7.2.10 to 7.2.11
    note: nothing showed that the service has taken the change, which spec.verify.assumeArrival
      allows
    outcome: Succeeded
    phases:
    - at: "2027-03-02T12:01:00Z"
      phase: Applying
    - at: "2027-03-02T12:03:00Z"
      phase: Verifying
    previous: a65cc81ba24a
    requestedBy: schedule
    startedAt: "2027-03-02T12:01:00Z"
    to:
      version: 7.2.11
    writtenAt: "2027-03-02T12:03:00Z"
  - evidence:
      generation: 2
    field:
      path: spec.version
    finishedAt: "2027-03-01T12:06:00Z"
    from:
      version: 7.2.8
    id: a65cc81ba24a
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    note: nothing showed that the service has taken the change, which spec.verify.assumeArrival
      allows
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    previous: none
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:04:00Z"
  lastChange:
    evidence:
      generation: 3
    field:
      path: spec.version
    finishedAt: "2027-03-02T12:05:00Z"
    from:
      version: 7.2.10
    id: ce57a7d9a71e
    kind: Upgrade
    outcome: Succeeded
    requestedBy: schedule
    soakEndsAt: "2027-03-02T12:05:00Z"
    startedAt: "2027-03-02T12:01:00Z"
    to:
      version: 7.2.11
    verifiedAt: "2027-03-02T12:05:00Z"
    watchEndsAt: "2027-03-03T12:05:00Z"
    writtenAt: "2027-03-02T12:03:00Z"
  lastSlot: ce57a7d9a71e
  news:
  - at: "2027-03-02T12:05:00Z"
    id: 6a723cf08da1
    kind: Succeeded
    message: upgraded from 7.2.10 to 7.2.11
    reason: MaintenanceSucceeded
    runID: ce57a7d9a71e
    target: 7.2.11
  - at: "2027-03-02T12:03:00Z"
    id: 06204f12d981
    kind: Started
    message: changed from 7.2.10 to 7.2.11; verifying
    reason: MaintenanceStarted
    target: 7.2.11
  - at: "2027-03-01T12:06:00Z"
    id: fc3a62e0f94f
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    runID: a65cc81ba24a
    target: 7.2.10
  - at: "2027-03-01T12:04:00Z"
    id: 96239bc4c4fa
    kind: Started
    message: changed from 7.2.8 to 7.2.10; verifying
    reason: MaintenanceStarted
    target: 7.2.10
  observedGeneration: 7
  phase: UpToDate
  timeZone: UTC
  version:
    current: 7.2.11
  wave: all
  window: always
