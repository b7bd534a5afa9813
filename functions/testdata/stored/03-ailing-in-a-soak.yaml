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
    haltAfter: 2
    maxConcurrent: 2
    waves:
    - name: test
      selector:
        matchLabels:
          env: test
      soak: 2d
  schedule:
    always: true
  verify:
    stableFor: 10m
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.9
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "64"
  uid: 7625cb791a04
status:
  budget: 2
  counts:
    failed: 0
    inFlight: 0
    instances: 3
    suspended: 0
    upToDate: 2
    waiting: 1
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 215d45f36c40
    kind: VersionAvailable
    message: 7.2.9 is available
    target: 7.2.9
  reasons:
    EarlierWave: 1
  targets:
  - target: 7.2.8
    waves:
    - name: test
      ran: true
      soakingSince: "2027-03-01T12:00:00Z"
      without: down/down (Unhealthy)
  - failures:
    - at: "2027-03-01T12:21:00Z"
      cause: turned unhealthy 3 times within an hour of its soak
      instance: looping/looping
      run: 9fe0256ab3b9
    target: 7.2.9
    waves:
    - name: test
      pending: down/down (Unhealthy)
      ran: true
  told:
  - VersionAvailable 7.2.9
  totals:
    phases:
      Applying:
        count: 2
        seconds: 240
        upTo:
          "120": 2
      Verifying:
        count: 2
        seconds: 1200
        upTo:
          "600": 2
    runs:
      Upgrade/Succeeded: 2
  versions:
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.9
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.8
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.down
  namespace: down
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: down
    uid: 154440043fc3
  resourceVersion: "65"
  uid: 14faabb5d61e
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: down
    uid: 154440043fc3
  policy: redis
status:
  history:
  - finishedAt: "2027-03-01T12:14:00Z"
    from:
      version: 7.2.8
    id: f6719f96bde9
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.9
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.9
    writtenAt: "2027-03-01T12:04:00Z"
  lastSlot: f6719f96bde9
  news:
  - at: "2027-03-01T12:14:00Z"
    id: 2307fd7e171d
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.9
    reason: MaintenanceSucceeded
    target: 7.2.9
  - at: "2027-03-01T12:04:00Z"
    id: ca3fbde29a5c
    kind: Started
    message: changed from 7.2.8 to 7.2.9; verifying
    reason: MaintenanceStarted
    target: 7.2.9
  phase: UpToDate
  unhealthySince: "2027-03-01T12:23:00Z"
  unhealthySpells:
  - "2027-03-01T12:23:00Z"
  version:
    current: 7.2.9
  wave: test
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.looping
  namespace: looping
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: looping
    uid: e67a16d0aac4
  resourceVersion: "61"
  uid: ab682bf7cb4a
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: looping
    uid: e67a16d0aac4
  policy: redis
status:
  history:
  - finishedAt: "2027-03-01T12:14:00Z"
    from:
      version: 7.2.8
    id: 9fe0256ab3b9
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.9
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.9
    writtenAt: "2027-03-01T12:04:00Z"
  lastSlot: 9fe0256ab3b9
  news:
  - at: "2027-03-01T12:14:00Z"
    id: 09165d4ca205
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.9
    reason: MaintenanceSucceeded
    target: 7.2.9
  - at: "2027-03-01T12:04:00Z"
    id: 66632ef98e96
    kind: Started
    message: changed from 7.2.8 to 7.2.9; verifying
    reason: MaintenanceStarted
    target: 7.2.9
  phase: UpToDate
  unhealthySpells:
  - "2027-03-01T12:17:00Z"
  - "2027-03-01T12:19:00Z"
  - "2027-03-01T12:21:00Z"
  version:
    current: 7.2.9
  wave: test
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.prod
  namespace: prod
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: prod
    uid: 3689c46c8052
  resourceVersion: "66"
  uid: f369a79bfb31
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: prod
    uid: 3689c46c8052
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  message: wave test has not finished with 7.2.9; the fleet's status.targets says
    what it waits for
  phase: Waiting
  reason: EarlierWave
  version:
    current: 7.2.8
    target: 7.2.9
  wave: (others)
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: f6719f96bde9/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  labels:
    env: test
  name: down
  namespace: down
  resourceVersion: "63"
  uid: 154440043fc3
spec:
  replicas: 1
  version: 7.2.9
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:23:00Z"
    observedGeneration: 2
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 2
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.9
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 9fe0256ab3b9/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  labels:
    env: test
  name: looping
  namespace: looping
  resourceVersion: "59"
  uid: e67a16d0aac4
spec:
  replicas: 1
  version: 7.2.9
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:22:00Z"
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
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: prod
  namespace: prod
  resourceVersion: "13"
  uid: 3689c46c8052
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
