apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T13:30:00Z"
  generation: 2
  name: redis
  resourceVersion: "51"
  uid: 8af021169e0f
spec:
  backup:
    k8up: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  rollout:
    maxConcurrent: 100%
  schedule:
    always: true
  version:
    fieldPath: spec.version
    running: instance.status.version
    source:
      list:
      - version: 7.2.9
      - version: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "68"
  uid: 4173b681f929
status:
  budget: 2
  counts:
    failed: 0
    inFlight: 0
    instances: 2
    suspended: 0
    upToDate: 1
    waiting: 1
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"always":true},"version":{"fieldPath":"spec.version","running":"instance.status.version","source":{"list":[{"version":"7.2.9"},{"version":"7.2.10"}]}},"backup":{"k8up":{}},"rollout":{"maxConcurrent":"100%"}}'
    uid: 8af021169e0f
  news:
  - at: "2027-03-01T13:30:00Z"
    id: 41efb548684e
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 215d45f36c40
    kind: VersionAvailable
    message: 7.2.9 is available
    target: 7.2.9
  reasons:
    CanarySoaking: 1
  targets:
  - canaries:
    - instance: first/first
      soakingSince: "2027-03-01T13:38:00Z"
    target: 7.2.10
  told:
  - VersionAvailable 7.2.9
  - VersionAvailable 7.2.10
  totals:
    phases:
      Applying:
        count: 3
        seconds: 360
        upTo:
          "120": 3
      BackingUp:
        count: 3
        seconds: 360
        upTo:
          "120": 3
      Verifying:
        count: 3
        seconds: 360
        upTo:
          "120": 3
    runs:
      Upgrade/Succeeded: 3
  versions:
  - firstSeen: "2027-03-01T13:30:00Z"
    version: 7.2.10
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.9
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.first
  namespace: first
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: first
    uid: 2f18661b87de
  resourceVersion: "67"
  uid: ebbf5c1bd3ba
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: first
    uid: 2f18661b87de
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T13:32:00Z"
      name: backup-first-a01aa4a227c4
      namespace: first
      snapshots:
      - id: s79fad491add9
        path: /data/data
      version: 7.2.9
    evidence:
      arrivedAt: "2027-03-01T13:35:00Z"
      generation: 3
    field:
      path: spec.version
    finishedAt: "2027-03-01T13:37:00Z"
    from:
      version: 7.2.9
    id: 13349da53a6b
    kind: Upgrade
    message: upgraded from 7.2.9 to 7.2.10
    outcome: Succeeded
    phases:
    - at: "2027-03-01T13:31:00Z"
      phase: BackingUp
    - at: "2027-03-01T13:33:00Z"
      phase: Applying
    - at: "2027-03-01T13:35:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T13:31:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T13:35:00Z"
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-first-f8216d0d930f
      namespace: first
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
      version: 7.2.8
    evidence:
      arrivedAt: "2027-03-01T12:06:00Z"
      generation: 2
    field:
      path: spec.version
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: 73cda2879bb3
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.9
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:04:00Z"
      phase: Applying
    - at: "2027-03-01T12:06:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.9
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T13:32:00Z"
    name: backup-first-a01aa4a227c4
    namespace: first
    snapshots:
    - id: s79fad491add9
      path: /data/data
    version: 7.2.9
  lastChange:
    backup:
      finishedAt: "2027-03-01T13:32:00Z"
      name: backup-first-a01aa4a227c4
      namespace: first
      snapshots:
      - id: s79fad491add9
        path: /data/data
      version: 7.2.9
    evidence:
      arrivedAt: "2027-03-01T13:35:00Z"
      generation: 3
    field:
      path: spec.version
    finishedAt: "2027-03-01T13:37:00Z"
    from:
      version: 7.2.9
    id: 13349da53a6b
    kind: Upgrade
    outcome: Succeeded
    requestedBy: schedule
    soakEndsAt: "2027-03-01T14:37:00Z"
    startedAt: "2027-03-01T13:31:00Z"
    to:
      version: 7.2.10
    verifiedAt: "2027-03-01T13:37:00Z"
    watchEndsAt: "2027-03-02T13:37:00Z"
    writtenAt: "2027-03-01T13:35:00Z"
  lastSlot: 13349da53a6b
  news:
  - at: "2027-03-01T13:37:00Z"
    id: cc2c43e5b952
    kind: Succeeded
    message: upgraded from 7.2.9 to 7.2.10
    reason: MaintenanceSucceeded
    runID: 13349da53a6b
    target: 7.2.10
  - at: "2027-03-01T13:31:00Z"
    id: bdbfeafcdafe
    kind: Started
    message: backing up before the change from 7.2.9 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T12:08:00Z"
    id: 2f11d9f64b41
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.9
    reason: MaintenanceSucceeded
    runID: 73cda2879bb3
    target: 7.2.9
  - at: "2027-03-01T12:02:00Z"
    id: e116fe087af2
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.9
    reason: MaintenanceStarted
    target: 7.2.9
  phase: UpToDate
  timeZone: UTC
  version:
    current: 7.2.10
  window: always
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.second
  namespace: second
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: second
    uid: 79cf3619ad53
  resourceVersion: "69"
  uid: 28fa43dda164
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: second
    uid: 79cf3619ad53
  policy: redis
status:
  behindSince: "2027-03-01T13:30:00Z"
  history:
  - backup:
      finishedAt: "2027-03-01T13:11:00Z"
      name: backup-second-bb4123bec01b
      namespace: second
      snapshots:
      - id: s87f7d8e39eb2
        path: /data/data
      version: 7.2.8
    evidence:
      arrivedAt: "2027-03-01T13:14:00Z"
      generation: 2
    field:
      path: spec.version
    finishedAt: "2027-03-01T13:16:00Z"
    from:
      version: 7.2.8
    id: 127d0455b38e
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.9
    outcome: Succeeded
    phases:
    - at: "2027-03-01T13:10:00Z"
      phase: BackingUp
    - at: "2027-03-01T13:12:00Z"
      phase: Applying
    - at: "2027-03-01T13:14:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T13:10:00Z"
    to:
      version: 7.2.9
    writtenAt: "2027-03-01T13:14:00Z"
  lastBackup:
    finishedAt: "2027-03-01T13:11:00Z"
    name: backup-second-bb4123bec01b
    namespace: second
    snapshots:
    - id: s87f7d8e39eb2
      path: /data/data
    version: 7.2.8
  lastChange:
    backup:
      finishedAt: "2027-03-01T13:11:00Z"
      name: backup-second-bb4123bec01b
      namespace: second
      snapshots:
      - id: s87f7d8e39eb2
        path: /data/data
      version: 7.2.8
    evidence:
      arrivedAt: "2027-03-01T13:14:00Z"
      generation: 2
    field:
      path: spec.version
    finishedAt: "2027-03-01T13:16:00Z"
    from:
      version: 7.2.8
    id: 127d0455b38e
    kind: Upgrade
    outcome: Succeeded
    requestedBy: schedule
    soakEndsAt: "2027-03-01T14:16:00Z"
    startedAt: "2027-03-01T13:10:00Z"
    to:
      version: 7.2.9
    verifiedAt: "2027-03-01T13:16:00Z"
    watchEndsAt: "2027-03-02T13:16:00Z"
    writtenAt: "2027-03-01T13:14:00Z"
  lastSlot: 127d0455b38e
  message: 7.2.10 soaks on the first instance that took it, until 2027-03-01T14:38:00Z
  news:
  - at: "2027-03-01T13:16:00Z"
    id: 2f2fb559ac06
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.9
    reason: MaintenanceSucceeded
    runID: 127d0455b38e
    target: 7.2.9
  - at: "2027-03-01T13:10:00Z"
    id: ddd3a45c3a24
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.9
    reason: MaintenanceStarted
    target: 7.2.9
  notBefore: "2027-03-01T14:38:00Z"
  phase: Waiting
  reason: CanarySoaking
  timeZone: UTC
  version:
    current: 7.2.9
    target: 7.2.10
  window: always
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 13349da53a6b/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: first
  namespace: first
  resourceVersion: "63"
  uid: 2f18661b87de
spec:
  replicas: 1
  version: 7.2.10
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
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 127d0455b38e/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: second
  namespace: second
  resourceVersion: "44"
  uid: 79cf3619ad53
spec:
  replicas: 1
  version: 7.2.9
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 2
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 2
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.9
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: daily
  namespace: first
  resourceVersion: "4"
  uid: 0a2317169fb9
spec:
  backend:
    s3:
      bucket: first
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: daily
  namespace: second
  resourceVersion: "9"
  uid: a472738bd580
spec:
  backend:
    s3:
      bucket: second
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    crossplane.io/composite: first
  name: data
  namespace: first
  resourceVersion: "6"
  uid: d9fa106e8205
status:
  phase: Bound
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    crossplane.io/composite: second
  name: data
  namespace: second
  resourceVersion: "11"
  uid: 7dd163a27b92
status:
  phase: Bound
