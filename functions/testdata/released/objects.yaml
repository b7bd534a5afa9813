# Written by the code of commit 218601d42cd9a37dcd81b79df1467490a6f955de, through generate_test.go.txt. Never edit it.
# A world after its tick of 2027-03-01T12:23:00Z, without Events. Instances are named after their stage.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "215"
  uid: fbe806fc3050
status:
  budget: 11
  counts:
    failed: 0
    inFlight: 8
    instances: 11
    suspended: 1
    upToDate: 0
    waiting: 2
  message: '7.4.1 is halted, because it failed on rolledback/rolledback; to send it
    on to the others all the same, run: kubectl maintenance rollout resume redis 7.4.1'
  news:
  - at: "2027-03-01T12:22:00Z"
    id: 799cb2044bef
    kind: Halted
    message: '7.4.1 is halted, because it failed on rolledback/rolledback; to send
      it on to the others all the same, run: kubectl maintenance rollout resume redis
      7.4.1'
    target: 7.4.1
  - at: "2027-03-01T12:07:00Z"
    id: b1f097acee70
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 78e51253696a
    kind: VersionAvailable
    message: 7.4.1 is available
    target: 7.4.1
  reason: RolloutHalted
  reasons:
    RequestRefused: 2
    Suspended: 1
    VerificationFailed: 2
  requests:
  - expires: "2027-03-31"
    instances:
    - copying/copying
    name: copying
    progress:
      failed: 0
      halted: 0
      held: 0
      inFlight: 1
      pending: 0
      succeeded: 0
    reason: test
    restore:
      confirm: copying
    source:
      finishedAt: "2027-03-01T12:10:00Z"
      name: backup-copying-aec26c76d8e7
      namespace: copying
      snapshots:
      - id: s7aa2c3702e30
        path: /data/data
    storedAt: "2027-03-01T12:15:00Z"
  - expires: "2027-03-31"
    instances:
    - starting/starting
    name: starting
    progress:
      failed: 0
      halted: 0
      held: 0
      inFlight: 1
      pending: 0
      succeeded: 0
    reason: test
    restore:
      confirm: starting
    source:
      finishedAt: "2027-03-01T12:10:00Z"
      name: backup-starting-1654761b26ce
      namespace: starting
      snapshots:
      - id: s7aa2c3702e30
        path: /data/data
    storedAt: "2027-03-01T12:15:00Z"
  - expires: "2027-03-31"
    instances:
    - stopping/stopping
    name: stopping
    progress:
      failed: 0
      halted: 0
      held: 0
      inFlight: 1
      pending: 0
      succeeded: 0
    reason: test
    restore:
      confirm: stopping
    source:
      finishedAt: "2027-03-01T12:13:00Z"
      name: backup-stopping-60c6e91f4077
      namespace: stopping
      snapshots:
      - id: sf36f222b94a4
        path: /data/data
    storedAt: "2027-03-01T12:18:00Z"
  slots:
  - id: 5297da321005
    instance: rolledback/rolledback
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.4.1
    uid: ac7ae368053a
  - id: b54c478ed14e
    instance: rollingback/rollingback
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.4.1
    uid: e3b492bffb20
  - id: 12a53f1c8982
    instance: copying/copying
    kind: Restore
    requestedBy: request/copying
    uid: 824099008bb5
  - id: 75c942f3ec11
    instance: starting/starting
    kind: Restore
    requestedBy: request/starting
    uid: 6745c446128d
  - id: db48818a1278
    instance: verifying/verifying
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: a272ed1168ba
  - id: 8351898966f2
    instance: stopping/stopping
    kind: Restore
    requestedBy: request/stopping
    uid: e26a284bd8ca
  - id: 7cf346b0ec4c
    instance: calledoff/calledoff
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 4c87e9667ab4
  - id: 4fd9f7052ad8
    instance: applying/applying
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: ab87e7025245
  - id: 912bacdbba51
    instance: backingup/backingup
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 4ba6a1e8f94f
  targets:
  - failures:
    - at: "2027-03-01T12:22:00Z"
      instance: rolledback/rolledback
      run: 5297da321005
    halted: '7.4.1 is halted, because it failed on rolledback/rolledback; to send
      it on to the others all the same, run: kubectl maintenance rollout resume redis
      7.4.1'
    target: 7.4.1
  told:
  - VersionAvailable 7.4.1
  - VersionAvailable 7.2.10
  - Halted 7.4.1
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
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.4.1
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.4.0
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.10
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.8
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceOutbox
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "227"
  uid: 1b129a15b244
status:
  pending: 2
  queue: 78e51253696a528788531ecddae83a596a02b1f097acee709b07684b14946835a33b9b0a13efa460c07061d3cf2a6b2b2c25c903c095f2b016fc3471fea63fb3230d53f98c8a3330139fa9316ff2a4677f4b7aed799cb2044bef11c79e5bce1c0fe34c46ceaf
  receivers:
  - delivered: 15
    lastSentAt: "2027-03-01T12:22:00Z"
    name: chat
    next: 15
    pending: 2
  since: "2027-03-01T11:00:00Z"
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:19:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.applying
  namespace: applying
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: applying
    uid: ab87e7025245
  resourceVersion: "216"
  uid: a810dd378e65
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: applying
    uid: ab87e7025245
  policy: redis
status:
  behindSince: "2027-03-01T12:19:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:22:00Z"
    name: backup-applying-877a4e5e3c8e
    namespace: applying
    snapshots:
    - id: s4ef765be3030
      path: /data/data
  lastSlot: 4fd9f7052ad8
  message: writing 7.2.10
  news:
  - at: "2027-03-01T12:21:00Z"
    id: 139fa9316ff2
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Applying
  run:
    backup:
      finishedAt: "2027-03-01T12:22:00Z"
      name: backup-applying-877a4e5e3c8e
      namespace: applying
      snapshots:
      - id: s4ef765be3030
        path: /data/data
    deadline: "2027-03-01T12:38:00Z"
    evidenceFrom: "2027-03-01T12:23:00Z"
    from:
      version: 7.2.8
    id: 4fd9f7052ad8
    kind: Upgrade
    phase: Applying
    phaseSince: "2027-03-01T12:23:00Z"
    phases:
    - at: "2027-03-01T12:21:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:23:00Z"
      phase: Applying
    requestedBy: schedule
    startedAt: "2027-03-01T12:21:00Z"
    to:
      version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:19:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.backingup
  namespace: backingup
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: backingup
    uid: 4ba6a1e8f94f
  resourceVersion: "217"
  uid: 80459f8574a3
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: backingup
    uid: 4ba6a1e8f94f
  policy: redis
status:
  behindSince: "2027-03-01T12:19:00Z"
  lastSlot: 912bacdbba51
  message: waiting for backup backingup/backup-backingup-7c0e2aef0e46
  news:
  - at: "2027-03-01T12:21:00Z"
    id: a4677f4b7aed
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: BackingUp
  run:
    attempt:
      number: 1
      seen: true
      sentAt: "2027-03-01T12:22:00Z"
    backup:
      name: backup-backingup-7c0e2aef0e46
      namespace: backingup
    deadline: "2027-03-01T13:21:00Z"
    evidenceFrom: "2027-03-01T12:21:00Z"
    from:
      version: 7.2.8
    id: 912bacdbba51
    kind: Upgrade
    phase: BackingUp
    phaseSince: "2027-03-01T12:21:00Z"
    phases:
    - at: "2027-03-01T12:21:00Z"
      phase: BackingUp
    requestedBy: schedule
    startedAt: "2027-03-01T12:21:00Z"
    to:
      version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:18:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.calledoff
  namespace: calledoff
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: calledoff
    uid: 4c87e9667ab4
  resourceVersion: "218"
  uid: 66588460e7dc
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: calledoff
    uid: 4c87e9667ab4
  policy: redis
status:
  behindSince: "2027-03-01T12:18:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:21:00Z"
    name: backup-calledoff-1c2df362ef81
    namespace: calledoff
    snapshots:
    - id: s1083ceade4c4
      path: /data/data
  lastSlot: 7cf346b0ec4c
  message: suspended by annotation; the run is called off, and keeps its slot until
    2027-03-01T12:25:00Z in case its write still lands
  news:
  - at: "2027-03-01T12:20:00Z"
    id: 53f98c8a3330
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Suspended
  reason: Suspended
  run:
    backup:
      finishedAt: "2027-03-01T12:21:00Z"
      name: backup-calledoff-1c2df362ef81
      namespace: calledoff
      snapshots:
      - id: s1083ceade4c4
        path: /data/data
    calledOff:
      message: suspended by annotation
      outcome: Cancelled
      reason: Suspended
    deadline: "2027-03-01T12:25:00Z"
    evidenceFrom: "2027-03-01T12:22:00Z"
    from:
      version: 7.2.8
    id: 7cf346b0ec4c
    kind: Upgrade
    phase: Applying
    phaseSince: "2027-03-01T12:22:00Z"
    phases:
    - at: "2027-03-01T12:20:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:22:00Z"
      phase: Applying
    requestedBy: schedule
    startedAt: "2027-03-01T12:20:00Z"
    to:
      version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:07:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.copying
  namespace: copying
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: copying
    uid: 824099008bb5
  resourceVersion: "219"
  uid: b954684a2f7b
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: copying
    uid: 824099008bb5
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:10:00Z"
      name: backup-copying-aec26c76d8e7
      namespace: copying
      snapshots:
      - id: s7aa2c3702e30
        path: /data/data
    finishedAt: "2027-03-01T12:15:00Z"
    from:
      version: 7.2.8
    id: 0cb9bd4e85e5
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:09:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:11:00Z"
      phase: Applying
    - at: "2027-03-01T12:13:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:09:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:13:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:17:00Z"
    name: backup-copying-9edc695efcff
    namespace: copying
    snapshots:
    - id: s23fd10fd16bd
      path: /data/data
  lastSlot: 12a53f1c8982
  message: restoring volume data from backup backup-copying-aec26c76d8e7
  news:
  - at: "2027-03-01T12:15:00Z"
    id: 61d3cf2a6b2b
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    target: 7.2.10
  - at: "2027-03-01T12:09:00Z"
    id: 9b07684b1494
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Restoring
  run:
    backup:
      finishedAt: "2027-03-01T12:17:00Z"
      name: backup-copying-9edc695efcff
      namespace: copying
      snapshots:
      - id: s23fd10fd16bd
        path: /data/data
    deadline: "2027-03-01T13:21:00Z"
    evidenceFrom: "2027-03-01T12:21:00Z"
    id: 12a53f1c8982
    justification: test
    kind: Restore
    phase: Restoring
    phaseSince: "2027-03-01T12:21:00Z"
    phases:
    - at: "2027-03-01T12:16:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:18:00Z"
      phase: Restoring
    requestedBy: request/copying
    restore:
      runningValue: 3
      seen:
      - restore-copying-653b8f047c78
      source:
        finishedAt: "2027-03-01T12:10:00Z"
        name: backup-copying-aec26c76d8e7
        namespace: copying
        snapshots:
        - id: s7aa2c3702e30
          path: /data/data
      step: Copying
    sent:
      at: "2027-03-01T12:22:00Z"
      name: restore-copying-653b8f047c78
    startedAt: "2027-03-01T12:16:00Z"
  version:
    current: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.rolledback
  namespace: rolledback
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: rolledback
    uid: ac7ae368053a
  resourceVersion: "220"
  uid: fe2e4ccea1d3
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: rolledback
    uid: ac7ae368053a
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  blocked:
  - at: "2027-03-01T12:21:00Z"
    reason: VerificationFailed
    target: 7.4.1
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-rolledback-6d873d39e846
    namespace: rolledback
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: 5297da321005
  message: '7.4.1 failed verification: after 15m, Ready is False; going back to 7.4.0'
  news:
  - at: "2027-03-01T12:02:00Z"
    id: 528788531ecd
    kind: Started
    message: backing up before the change from 7.4.0 to 7.4.1
    reason: MaintenanceStarted
    target: 7.4.1
  phase: RollingBack
  reason: VerificationFailed
  run:
    backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-rolledback-6d873d39e846
      namespace: rolledback
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    cause: '7.4.1 failed verification: after 15m, Ready is False'
    deadline: "2027-03-01T12:38:00Z"
    evidenceFrom: "2027-03-01T12:21:00Z"
    from:
      version: 7.4.0
    id: 5297da321005
    kind: Upgrade
    phase: RollingBack
    phaseSince: "2027-03-01T12:21:00Z"
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:04:00Z"
      phase: Applying
    - at: "2027-03-01T12:06:00Z"
      phase: Verifying
    - at: "2027-03-01T12:21:00Z"
      phase: RollingBack
    recoverable: true
    requestedBy: schedule
    rolledBackAt: "2027-03-01T12:23:00Z"
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.4.1
    writtenAt: "2027-03-01T12:06:00Z"
  version:
    current: 7.4.0
    target: 7.4.0
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:02:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.rollingback
  namespace: rollingback
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: rollingback
    uid: e3b492bffb20
  resourceVersion: "221"
  uid: fca55d87d203
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: rollingback
    uid: e3b492bffb20
  policy: redis
status:
  behindSince: "2027-03-01T12:02:00Z"
  blocked:
  - at: "2027-03-01T12:23:00Z"
    reason: VerificationFailed
    target: 7.4.1
  lastBackup:
    finishedAt: "2027-03-01T12:05:00Z"
    name: backup-rollingback-ce2399392cd7
    namespace: rollingback
    snapshots:
    - id: s61814e603a16
      path: /data/data
  lastSlot: b54c478ed14e
  message: '7.4.1 failed verification: after 15m, Ready is False; going back to 7.4.0'
  news:
  - at: "2027-03-01T12:04:00Z"
    id: dae83a596a02
    kind: Started
    message: backing up before the change from 7.4.0 to 7.4.1
    reason: MaintenanceStarted
    target: 7.4.1
  phase: RollingBack
  reason: VerificationFailed
  run:
    backup:
      finishedAt: "2027-03-01T12:05:00Z"
      name: backup-rollingback-ce2399392cd7
      namespace: rollingback
      snapshots:
      - id: s61814e603a16
        path: /data/data
    cause: '7.4.1 failed verification: after 15m, Ready is False'
    deadline: "2027-03-01T12:38:00Z"
    evidenceFrom: "2027-03-01T12:23:00Z"
    from:
      version: 7.4.0
    id: b54c478ed14e
    kind: Upgrade
    phase: RollingBack
    phaseSince: "2027-03-01T12:23:00Z"
    phases:
    - at: "2027-03-01T12:04:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:06:00Z"
      phase: Applying
    - at: "2027-03-01T12:08:00Z"
      phase: Verifying
    - at: "2027-03-01T12:23:00Z"
      phase: RollingBack
    recoverable: true
    requestedBy: schedule
    startedAt: "2027-03-01T12:04:00Z"
    to:
      version: 7.4.1
    writtenAt: "2027-03-01T12:08:00Z"
  version:
    current: 7.4.1
    target: 7.4.0
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:07:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.starting
  namespace: starting
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: starting
    uid: 6745c446128d
  resourceVersion: "222"
  uid: 6bd06dc023ba
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: starting
    uid: 6745c446128d
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:10:00Z"
      name: backup-starting-1654761b26ce
      namespace: starting
      snapshots:
      - id: s7aa2c3702e30
        path: /data/data
    finishedAt: "2027-03-01T12:15:00Z"
    from:
      version: 7.2.8
    id: 7e5cb734e50c
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:09:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:11:00Z"
      phase: Applying
    - at: "2027-03-01T12:13:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:09:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:13:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:17:00Z"
    name: backup-starting-19a2577c727d
    namespace: starting
    snapshots:
    - id: s23fd10fd16bd
      path: /data/data
  lastSlot: 75c942f3ec11
  message: restoring backup backup-starting-1654761b26ce
  news:
  - at: "2027-03-01T12:15:00Z"
    id: 2c25c903c095
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    target: 7.2.10
  - at: "2027-03-01T12:09:00Z"
    id: 6835a33b9b0a
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Restoring
  run:
    backup:
      finishedAt: "2027-03-01T12:17:00Z"
      name: backup-starting-19a2577c727d
      namespace: starting
      snapshots:
      - id: s23fd10fd16bd
        path: /data/data
    deadline: "2027-03-01T12:38:00Z"
    evidenceFrom: "2027-03-01T12:23:00Z"
    id: 75c942f3ec11
    justification: test
    kind: Restore
    phase: Restoring
    phaseSince: "2027-03-01T12:23:00Z"
    phases:
    - at: "2027-03-01T12:16:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:18:00Z"
      phase: Restoring
    requestedBy: request/starting
    restore:
      done:
      - restore-starting-10a3abc09db7
      runningValue: 3
      seen:
      - restore-starting-10a3abc09db7
      source:
        finishedAt: "2027-03-01T12:10:00Z"
        name: backup-starting-1654761b26ce
        namespace: starting
        snapshots:
        - id: s7aa2c3702e30
          path: /data/data
      step: Starting
    sent:
      at: "2027-03-01T12:22:00Z"
      name: restore-starting-10a3abc09db7
    startedAt: "2027-03-01T12:16:00Z"
  version:
    current: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.stopping
  namespace: stopping
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: stopping
    uid: e26a284bd8ca
  resourceVersion: "191"
  uid: a34dcdf66d8e
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: stopping
    uid: e26a284bd8ca
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:13:00Z"
      name: backup-stopping-60c6e91f4077
      namespace: stopping
      snapshots:
      - id: sf36f222b94a4
        path: /data/data
    finishedAt: "2027-03-01T12:18:00Z"
    from:
      version: 7.2.8
    id: 391c8732c921
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:12:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:14:00Z"
      phase: Applying
    - at: "2027-03-01T12:16:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:12:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:16:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:20:00Z"
    name: backup-stopping-b14fba3666f1
    namespace: stopping
    snapshots:
    - id: saf9174a2297b
      path: /data/data
  lastSlot: 8351898966f2
  message: stopping the service
  news:
  - at: "2027-03-01T12:18:00Z"
    id: f2b016fc3471
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    target: 7.2.10
  - at: "2027-03-01T12:12:00Z"
    id: 13efa460c070
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Restoring
  run:
    backup:
      finishedAt: "2027-03-01T12:20:00Z"
      name: backup-stopping-b14fba3666f1
      namespace: stopping
      snapshots:
      - id: saf9174a2297b
        path: /data/data
    deadline: "2027-03-01T13:21:00Z"
    evidenceFrom: "2027-03-01T12:21:00Z"
    id: 8351898966f2
    justification: test
    kind: Restore
    phase: Restoring
    phaseSince: "2027-03-01T12:21:00Z"
    phases:
    - at: "2027-03-01T12:19:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:21:00Z"
      phase: Restoring
    requestedBy: request/stopping
    restore:
      runningValue: 3
      source:
        finishedAt: "2027-03-01T12:13:00Z"
        name: backup-stopping-60c6e91f4077
        namespace: stopping
        snapshots:
        - id: sf36f222b94a4
          path: /data/data
      step: Stopping
    startedAt: "2027-03-01T12:19:00Z"
  version:
    current: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:23:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.toofar
  namespace: toofar
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: toofar
    uid: d05ba1a28852
  resourceVersion: "223"
  uid: b9ebab4a3b0b
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: toofar
    uid: d05ba1a28852
  policy: redis
status:
  behindSince: "2027-03-01T12:23:00Z"
  message: 'the upgrade on request is refused: 2027-10-01T12:00:00Z was more than
    6 months ahead when it was asked for; change or remove the annotations target-version
    and target-time'
  news:
  - at: "2027-03-01T12:23:00Z"
    id: 11c79e5bce1c
    kind: Warning
    message: 'the upgrade on request is refused: 2027-10-01T12:00:00Z was more than
      6 months ahead when it was asked for; change or remove the annotations target-version
      and target-time'
    reason: MaintenanceRequestRefused
  phase: Waiting
  reason: RequestRefused
  request:
    message: 2027-10-01T12:00:00Z was more than 6 months ahead when it was asked for
    state: Refused
    time: "2027-10-01T12:00:00Z"
    version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:23:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.toonear
  namespace: toonear
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: toonear
    uid: 3b4e9aa85abb
  resourceVersion: "224"
  uid: 1c736cc7ec8e
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: toonear
    uid: 3b4e9aa85abb
  policy: redis
status:
  behindSince: "2027-03-01T12:23:00Z"
  message: 'the upgrade on request is refused: its time was less than 1d away when
    it was asked for; change or remove the annotations target-version and target-time'
  news:
  - at: "2027-03-01T12:23:00Z"
    id: 0fe34c46ceaf
    kind: Warning
    message: 'the upgrade on request is refused: its time was less than 1d away when
      it was asked for; change or remove the annotations target-version and target-time'
    reason: MaintenanceRequestRefused
  phase: Waiting
  reason: RequestRefused
  request:
    message: its time was less than 1d away when it was asked for
    state: Refused
    time: "2027-03-01T20:00:00Z"
    version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.verifying
  namespace: verifying
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: verifying
    uid: a272ed1168ba
  resourceVersion: "225"
  uid: a60cee7b4cdb
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: verifying
    uid: a272ed1168ba
  policy: redis
status:
  behindSince: "2027-03-01T12:17:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:20:00Z"
    name: backup-verifying-41192748bfe7
    namespace: verifying
    snapshots:
    - id: saf9174a2297b
      path: /data/data
  lastSlot: db48818a1278
  message: 'verifying 7.2.10: healthy; it must stay so for 2m'
  news:
  - at: "2027-03-01T12:19:00Z"
    id: fea63fb3230d
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Verifying
  run:
    backup:
      finishedAt: "2027-03-01T12:20:00Z"
      name: backup-verifying-41192748bfe7
      namespace: verifying
      snapshots:
      - id: saf9174a2297b
        path: /data/data
    deadline: "2027-03-01T12:38:00Z"
    evidenceFrom: "2027-03-01T12:21:00Z"
    from:
      version: 7.2.8
    healthySince: "2027-03-01T12:23:00Z"
    id: db48818a1278
    kind: Upgrade
    phase: Verifying
    phaseSince: "2027-03-01T12:23:00Z"
    phases:
    - at: "2027-03-01T12:19:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:21:00Z"
      phase: Applying
    - at: "2027-03-01T12:23:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:19:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:23:00Z"
  version:
    current: 7.2.10
    target: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:19:00Z"
  generation: 1
  name: applying
  namespace: applying
  resourceVersion: "141"
  uid: ab87e7025245
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:19:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:19:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:19:00Z"
  generation: 1
  name: backingup
  namespace: backingup
  resourceVersion: "137"
  uid: 4ba6a1e8f94f
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:19:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:19:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/suspend: "true"
  creationTimestamp: "2027-03-01T12:18:00Z"
  generation: 1
  name: calledoff
  namespace: calledoff
  resourceVersion: "197"
  uid: 4c87e9667ab4
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:18:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:18:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 12a53f1c8982/stop
  creationTimestamp: "2027-03-01T12:07:00Z"
  generation: 4
  name: copying
  namespace: copying
  resourceVersion: "161"
  uid: 824099008bb5
spec:
  replicas: 0
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:07:00Z"
    observedGeneration: 4
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:07:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  replicas: 0
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 5297da321005/back
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  name: rolledback
  namespace: rolledback
  resourceVersion: "198"
  uid: ac7ae368053a
spec:
  replicas: 1
  version: 7.4.0
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:22:00Z"
    observedGeneration: 4
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  replicas: 1
  version: 7.4.0
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: b54c478ed14e/forward
  creationTimestamp: "2027-03-01T12:02:00Z"
  generation: 3
  name: rollingback
  namespace: rollingback
  resourceVersion: "53"
  uid: e3b492bffb20
spec:
  replicas: 1
  version: 7.4.1
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:07:00Z"
    observedGeneration: 3
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:02:00Z"
    observedGeneration: 3
    status: "True"
    type: Synced
  replicas: 1
  version: 7.4.1
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 75c942f3ec11/stop
  creationTimestamp: "2027-03-01T12:07:00Z"
  generation: 4
  name: starting
  namespace: starting
  resourceVersion: "162"
  uid: 6745c446128d
spec:
  replicas: 0
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:07:00Z"
    observedGeneration: 4
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:07:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  replicas: 0
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 8351898966f2/stop
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 4
  name: stopping
  namespace: stopping
  resourceVersion: "226"
  uid: e26a284bd8ca
spec:
  replicas: 0
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:10:00Z"
    observedGeneration: 3
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:10:00Z"
    observedGeneration: 3
    status: "True"
    type: Synced
  replicas: 3
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/target-time: "2027-10-01T12:00:00Z"
    maintenance.fn.crossplane.io/target-version: 7.2.10
  creationTimestamp: "2027-03-01T12:23:00Z"
  generation: 1
  name: toofar
  namespace: toofar
  resourceVersion: "210"
  uid: d05ba1a28852
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:23:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:23:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/target-time: "2027-03-01T20:00:00Z"
    maintenance.fn.crossplane.io/target-version: 7.2.10
  creationTimestamp: "2027-03-01T12:23:00Z"
  generation: 1
  name: toonear
  namespace: toonear
  resourceVersion: "206"
  uid: 3b4e9aa85abb
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:23:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:23:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: db48818a1278/forward
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 2
  name: verifying
  namespace: verifying
  resourceVersion: "199"
  uid: a272ed1168ba
spec:
  replicas: 1
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:17:00Z"
    observedGeneration: 2
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:17:00Z"
    observedGeneration: 2
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.10
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:19:00Z"
  generation: 1
  name: daily
  namespace: applying
  resourceVersion: "139"
  uid: 2df1a40cef11
spec:
  backend:
    s3:
      bucket: applying
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:19:00Z"
  generation: 1
  name: daily
  namespace: backingup
  resourceVersion: "135"
  uid: 3bc4ef1455ad
spec:
  backend:
    s3:
      bucket: backingup
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:18:00Z"
  generation: 1
  name: daily
  namespace: calledoff
  resourceVersion: "123"
  uid: 4568c8f8e89f
spec:
  backend:
    s3:
      bucket: calledoff
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:07:00Z"
  generation: 1
  name: daily
  namespace: copying
  resourceVersion: "41"
  uid: 83c58ec942e9
spec:
  backend:
    s3:
      bucket: copying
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
  namespace: rolledback
  resourceVersion: "6"
  uid: e405ff1a385b
spec:
  backend:
    s3:
      bucket: rolledback
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:02:00Z"
  generation: 1
  name: daily
  namespace: rollingback
  resourceVersion: "14"
  uid: c4d5a1559a17
spec:
  backend:
    s3:
      bucket: rollingback
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:07:00Z"
  generation: 1
  name: daily
  namespace: starting
  resourceVersion: "45"
  uid: ae658e3c71c1
spec:
  backend:
    s3:
      bucket: starting
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 1
  name: daily
  namespace: stopping
  resourceVersion: "63"
  uid: 040687ce6125
spec:
  backend:
    s3:
      bucket: stopping
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:23:00Z"
  generation: 1
  name: daily
  namespace: toofar
  resourceVersion: "208"
  uid: 665e2793b345
spec:
  backend:
    s3:
      bucket: toofar
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:23:00Z"
  generation: 1
  name: daily
  namespace: toonear
  resourceVersion: "204"
  uid: 3058615d34bf
spec:
  backend:
    s3:
      bucket: toonear
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 1
  name: daily
  namespace: verifying
  resourceVersion: "109"
  uid: c095f1fd2fb8
spec:
  backend:
    s3:
      bucket: verifying
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: applying/applying
  creationTimestamp: "2027-03-01T12:22:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: ab87e7025245
    maintenance.fn.crossplane.io/policy: redis
  name: backup-applying-877a4e5e3c8e
  namespace: applying
  resourceVersion: "200"
  uid: f31d33d40c4c
spec:
  backend:
    s3:
      bucket: applying
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:22:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: backingup/backingup
  creationTimestamp: "2027-03-01T12:22:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 4ba6a1e8f94f
    maintenance.fn.crossplane.io/policy: redis
  name: backup-backingup-7c0e2aef0e46
  namespace: backingup
  resourceVersion: "184"
  uid: 24c1db19dea3
spec:
  backend:
    s3:
      bucket: backingup
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: calledoff/calledoff
  creationTimestamp: "2027-03-01T12:21:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 4c87e9667ab4
    maintenance.fn.crossplane.io/policy: redis
  name: backup-calledoff-1c2df362ef81
  namespace: calledoff
  resourceVersion: "181"
  uid: 9fc06ff7dced
spec:
  backend:
    s3:
      bucket: calledoff
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:21:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: copying/copying
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 824099008bb5
    maintenance.fn.crossplane.io/policy: redis
  name: backup-copying-9edc695efcff
  namespace: copying
  resourceVersion: "118"
  uid: bbb99b458fd3
spec:
  backend:
    s3:
      bucket: copying
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:17:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: copying/copying
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 824099008bb5
    maintenance.fn.crossplane.io/policy: redis
  name: backup-copying-aec26c76d8e7
  namespace: copying
  resourceVersion: "72"
  uid: 92f490bedcda
spec:
  backend:
    s3:
      bucket: copying
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:10:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: rolledback/rolledback
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: ac7ae368053a
    maintenance.fn.crossplane.io/policy: redis
  name: backup-rolledback-6d873d39e846
  namespace: rolledback
  resourceVersion: "25"
  uid: 29d80853caf4
spec:
  backend:
    s3:
      bucket: rolledback
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:03:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: rollingback/rollingback
  creationTimestamp: "2027-03-01T12:05:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: e3b492bffb20
    maintenance.fn.crossplane.io/policy: redis
  name: backup-rollingback-ce2399392cd7
  namespace: rollingback
  resourceVersion: "36"
  uid: edbdbc5f9a73
spec:
  backend:
    s3:
      bucket: rollingback
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:05:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: starting/starting
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 6745c446128d
    maintenance.fn.crossplane.io/policy: redis
  name: backup-starting-1654761b26ce
  namespace: starting
  resourceVersion: "74"
  uid: 4c848f67a5e2
spec:
  backend:
    s3:
      bucket: starting
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:10:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: starting/starting
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 6745c446128d
    maintenance.fn.crossplane.io/policy: redis
  name: backup-starting-19a2577c727d
  namespace: starting
  resourceVersion: "120"
  uid: c3892a8f5fa8
spec:
  backend:
    s3:
      bucket: starting
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:17:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: stopping/stopping
  creationTimestamp: "2027-03-01T12:13:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: e26a284bd8ca
    maintenance.fn.crossplane.io/policy: redis
  name: backup-stopping-60c6e91f4077
  namespace: stopping
  resourceVersion: "91"
  uid: 1c9848901588
spec:
  backend:
    s3:
      bucket: stopping
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:13:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: stopping/stopping
  creationTimestamp: "2027-03-01T12:20:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: e26a284bd8ca
    maintenance.fn.crossplane.io/policy: redis
  name: backup-stopping-b14fba3666f1
  namespace: stopping
  resourceVersion: "163"
  uid: f390b9f72ae1
spec:
  backend:
    s3:
      bucket: stopping
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:20:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: verifying/verifying
  creationTimestamp: "2027-03-01T12:20:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: a272ed1168ba
    maintenance.fn.crossplane.io/policy: redis
  name: backup-verifying-41192748bfe7
  namespace: verifying
  resourceVersion: "165"
  uid: 5420d8ae41e7
spec:
  backend:
    s3:
      bucket: verifying
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:20:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:22:00Z"
  generation: 1
  name: s4ef765be3030
  namespace: applying
  resourceVersion: "201"
  uid: 2b5ab85e84ad
spec:
  date: "2027-03-01T12:22:00Z"
  id: s4ef765be3030
  paths:
  - /data/data
  repository: s3:https://s3.example.org/applying
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:21:00Z"
  generation: 1
  name: s1083ceade4c4
  namespace: calledoff
  resourceVersion: "182"
  uid: 00d602d92f10
spec:
  date: "2027-03-01T12:21:00Z"
  id: s1083ceade4c4
  paths:
  - /data/data
  repository: s3:https://s3.example.org/calledoff
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 1
  name: s23fd10fd16bd
  namespace: copying
  resourceVersion: "119"
  uid: 5b49ca549cb9
spec:
  date: "2027-03-01T12:17:00Z"
  id: s23fd10fd16bd
  paths:
  - /data/data
  repository: s3:https://s3.example.org/copying
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 1
  name: s7aa2c3702e30
  namespace: copying
  resourceVersion: "73"
  uid: e78d41116014
spec:
  date: "2027-03-01T12:10:00Z"
  id: s7aa2c3702e30
  paths:
  - /data/data
  repository: s3:https://s3.example.org/copying
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  name: sdf05addf89ec
  namespace: rolledback
  resourceVersion: "26"
  uid: 6db5a467ab3b
spec:
  date: "2027-03-01T12:03:00Z"
  id: sdf05addf89ec
  paths:
  - /data/data
  repository: s3:https://s3.example.org/rolledback
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:05:00Z"
  generation: 1
  name: s61814e603a16
  namespace: rollingback
  resourceVersion: "37"
  uid: 97eae9097cee
spec:
  date: "2027-03-01T12:05:00Z"
  id: s61814e603a16
  paths:
  - /data/data
  repository: s3:https://s3.example.org/rollingback
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:17:00Z"
  generation: 1
  name: s23fd10fd16bd
  namespace: starting
  resourceVersion: "121"
  uid: df0545a54e8a
spec:
  date: "2027-03-01T12:17:00Z"
  id: s23fd10fd16bd
  paths:
  - /data/data
  repository: s3:https://s3.example.org/starting
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:10:00Z"
  generation: 1
  name: s7aa2c3702e30
  namespace: starting
  resourceVersion: "75"
  uid: 436c701082c1
spec:
  date: "2027-03-01T12:10:00Z"
  id: s7aa2c3702e30
  paths:
  - /data/data
  repository: s3:https://s3.example.org/starting
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:20:00Z"
  generation: 1
  name: saf9174a2297b
  namespace: stopping
  resourceVersion: "164"
  uid: 119e1b2493ec
spec:
  date: "2027-03-01T12:20:00Z"
  id: saf9174a2297b
  paths:
  - /data/data
  repository: s3:https://s3.example.org/stopping
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:13:00Z"
  generation: 1
  name: sf36f222b94a4
  namespace: stopping
  resourceVersion: "92"
  uid: 2b5fdc4c1279
spec:
  date: "2027-03-01T12:13:00Z"
  id: sf36f222b94a4
  paths:
  - /data/data
  repository: s3:https://s3.example.org/stopping
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:20:00Z"
  generation: 1
  name: saf9174a2297b
  namespace: verifying
  resourceVersion: "166"
  uid: 2a9ac4270e50
spec:
  date: "2027-03-01T12:20:00Z"
  id: saf9174a2297b
  paths:
  - /data/data
  repository: s3:https://s3.example.org/verifying
---
apiVersion: k8up.io/v1
kind: Restore
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: copying/copying
  creationTimestamp: "2027-03-01T12:22:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 824099008bb5
    maintenance.fn.crossplane.io/policy: redis
  name: restore-copying-653b8f047c78
  namespace: copying
  resourceVersion: "194"
  uid: 6d496de905e3
spec:
  backend:
    s3:
      bucket: copying
      endpoint: https://s3.example.org
  delete: true
  failedJobsHistoryLimit: 100000
  restoreMethod:
    folder:
      claimName: data
  snapshot: s7aa2c3702e30
  successfulJobsHistoryLimit: 100000
---
apiVersion: k8up.io/v1
kind: Restore
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: starting/starting
  creationTimestamp: "2027-03-01T12:22:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 6745c446128d
    maintenance.fn.crossplane.io/policy: redis
  name: restore-starting-10a3abc09db7
  namespace: starting
  resourceVersion: "202"
  uid: d41b26753dbc
spec:
  backend:
    s3:
      bucket: starting
      endpoint: https://s3.example.org
  delete: true
  failedJobsHistoryLimit: 100000
  restoreMethod:
    folder:
      claimName: data
  snapshot: s7aa2c3702e30
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:22:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
