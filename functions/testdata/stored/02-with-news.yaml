apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: redis
  resourceVersion: "4"
  uid: 8af021169e0f
spec:
  backup:
    k8up:
      paths: '[''/data/data'']'
      stop:
        fieldPath: spec.replicas
        stopped: instance.status.replicas == 0
        value: 0
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
    selector:
      matchExpressions:
      - key: left
        operator: DoesNotExist
  notices:
  - expression: record.phase == 'Suspended'
    name: suspended
  notifications:
    receivers:
    - digestEvery: 0s
      format: CloudEvents
      name: bus
    secretRef:
      name: hooks
      namespace: ops
  rollout:
    haltAfter: 5
    maxConcurrent: 100%
    waves:
    - name: all
      soak: 1h
  schedule:
    notice: 1m
    timeZone: Europe/Zurich
    windows:
    - Mon-Fri 08:00-20:00
  suspendWhen:
  - expression: instance.spec.replicas == 0
    reason: scaled to zero
  version:
    endOfLife:
      dates:
      - cycle: "6"
        date: "2026-01-01"
    fieldPath: spec.version
    source:
      list:
      - version: 6.0.1
      - version: 7.2.10
      - version: 7.4.1
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "192"
  uid: eea5840f8602
status:
  budget: 9
  counts:
    failed: 1
    inFlight: 5
    instances: 9
    suspended: 1
    upToDate: 1
    waiting: 1
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 78e51253696a
    kind: VersionAvailable
    message: '7.4.1 is available, but will not be taken: allow: Patch does not reach
      it'
    target: 7.4.1
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 6e20ff5d15f1
    kind: VersionAvailable
    message: 6.0.1 is available
    target: 6.0.1
  reasons:
    RollbackFailed: 1
    Suspended: 1
    WindowClosed: 1
  requests:
  - expires: "2027-03-31"
    instances:
    - restoring/restoring
    name: fix
    progress:
      failed: 0
      halted: 0
      held: 0
      inFlight: 1
      pending: 0
      succeeded: 0
    reason: test
    restore:
      confirm: restoring
    source:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-restoring-2bb94b87db9c
      namespace: restoring
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    storedAt: "2027-03-01T12:56:00Z"
  slots:
  - id: 1a1be644d2ef
    instance: rollingback/rollingback
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.4.1
    uid: 6c89ca9d134c
  - id: fc58a111ec19
    instance: restoring/restoring
    kind: Restore
    requestedBy: request/fix
    uid: f746247a80f5
  - id: 70e3ee045db6
    instance: backingup/backingup
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 4ba6a1e8f94f
  - id: 4b87828fe251
    instance: verifying/verifying
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 1174d1d37dba
  - id: ac9e90855ec4
    instance: applying/applying
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: cdfa6da8e3f3
  targets:
  - failures:
    - at: "2027-03-01T12:22:00Z"
      instance: failed/failed
      run: 04c1eafd6d6f
    target: 6.0.1
    waves:
    - name: all
      pending: failed/failed (VerificationFailed)
  - target: 7.2.10
    waves:
    - name: all
      pending: applying/applying
      ran: true
  - target: 7.2.8
    waves:
    - name: all
      pending: applying/applying
      ran: true
      soakingSince: "2027-03-01T12:00:00Z"
  - failures:
    - at: "2027-03-01T13:03:00Z"
      instance: rollingback/rollingback
      run: 1a1be644d2ef
    target: 7.4.1
    waves:
    - name: all
      pending: rollingback/rollingback (VerificationFailed)
  told:
  - VersionAvailable 6.0.1
  - VersionAvailable 7.2.10
  - VersionAvailable 7.4.1
  totals:
    phases:
      Applying:
        count: 4
        seconds: 480
        upTo:
          "120": 4
      BackingUp:
        count: 4
        seconds: 480
        upTo:
          "120": 4
      RollingBack:
        count: 1
        seconds: 1020
        upTo:
          "1800": 1
      Verifying:
        count: 4
        seconds: 1260
        upTo:
          "120": 3
          "900": 1
    runs:
      Upgrade/Failed: 1
      Upgrade/Succeeded: 3
  versions:
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.4.1
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.10
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 6.0.1
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T13:05:00Z"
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
    uid: cdfa6da8e3f3
  resourceVersion: "197"
  uid: 8974ba48d3be
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: applying
    uid: cdfa6da8e3f3
  policy: redis
status:
  announced:
  - at: "2027-03-01T13:05:00Z"
    target: 7.2.10
  behindSince: "2027-03-01T13:05:00Z"
  lastBackup:
    finishedAt: "2027-03-01T13:08:00Z"
    name: backup-applying-b2214cf37a82
    namespace: applying
    snapshots:
    - id: s7f9c84db77c5
      path: /data/data
  lastSlot: ac9e90855ec4
  message: writing 7.2.10
  news:
  - at: "2027-03-01T13:07:00Z"
    id: 74f7204a8758
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T13:05:00Z"
    id: 455c4f025f86
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-01T13:06:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  phase: Applying
  run:
    backup:
      finishedAt: "2027-03-01T13:08:00Z"
      name: backup-applying-b2214cf37a82
      namespace: applying
      snapshots:
      - id: s7f9c84db77c5
        path: /data/data
    deadline: "2027-03-01T13:24:00Z"
    evidenceFrom: "2027-03-01T13:09:00Z"
    from:
      version: 7.2.8
    id: ac9e90855ec4
    kind: Upgrade
    phase: Applying
    phaseSince: "2027-03-01T13:09:00Z"
    phases:
    - at: "2027-03-01T13:07:00Z"
      phase: BackingUp
    - at: "2027-03-01T13:09:00Z"
      phase: Applying
    requestedBy: schedule
    startedAt: "2027-03-01T13:07:00Z"
    to:
      version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:56:00Z"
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
  resourceVersion: "154"
  uid: 66cef838338b
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: backingup
    uid: 4ba6a1e8f94f
  policy: redis
status:
  announced:
  - at: "2027-03-01T12:56:00Z"
    target: 7.2.10
  behindSince: "2027-03-01T12:56:00Z"
  lastSlot: 70e3ee045db6
  message: waiting for backup backingup/backup-backingup-3d7d86582a45
  news:
  - at: "2027-03-01T12:58:00Z"
    id: dc7912913a24
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T12:56:00Z"
    id: 8e77d21a74f2
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-01T12:57:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  phase: BackingUp
  run:
    attempt:
      number: 1
      seen: true
      sentAt: "2027-03-01T12:59:00Z"
    backup:
      name: backup-backingup-3d7d86582a45
      namespace: backingup
    deadline: "2027-03-01T13:58:00Z"
    evidenceFrom: "2027-03-01T12:58:00Z"
    from:
      version: 7.2.8
    id: 70e3ee045db6
    kind: Upgrade
    phase: BackingUp
    phaseSince: "2027-03-01T12:58:00Z"
    phases:
    - at: "2027-03-01T12:58:00Z"
      phase: BackingUp
    requestedBy: schedule
    startedAt: "2027-03-01T12:58:00Z"
    to:
      version: 7.2.10
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.failed
  namespace: failed
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: failed
    uid: c640d4b3b6bf
  resourceVersion: "108"
  uid: 4818b3b51643
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: failed
    uid: c640d4b3b6bf
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  blocked:
  - at: "2027-03-01T12:21:00Z"
    reason: VerificationFailed
    target: 6.0.1
  endOfLife:
    cycle: "6"
    date: "2025-12-31T23:00:00Z"
    reached: true
  failure:
    at: "2027-03-01T12:38:00Z"
    message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
      to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-8148dfec2fee,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-8148dfec2fee
      --confirm failed'
    reason: RollbackFailed
    recoverable: true
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-failed-8148dfec2fee
      namespace: failed
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:38:00Z"
    from:
      version: 6.0.0
    id: 04c1eafd6d6f
    kind: Upgrade
    message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
      to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-8148dfec2fee,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-8148dfec2fee
      --confirm failed'
    outcome: Failed
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:04:00Z"
      phase: Applying
    - at: "2027-03-01T12:06:00Z"
      phase: Verifying
    - at: "2027-03-01T12:21:00Z"
      phase: RollingBack
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 6.0.1
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-failed-8148dfec2fee
    namespace: failed
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: 04c1eafd6d6f
  message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
    to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-8148dfec2fee,
    run: kubectl maintenance restore redis failed/failed --backup backup-failed-8148dfec2fee
    --confirm failed'
  news:
  - at: "2027-03-01T12:38:00Z"
    id: 3c097336162d
    kind: Failed
    message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
      to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-8148dfec2fee,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-8148dfec2fee
      --confirm failed'
    reason: MaintenanceFailed
    target: 6.0.1
  - at: "2027-03-01T12:02:00Z"
    id: 3803b4d7ef8a
    kind: Started
    message: backing up before the change from 6.0.0 to 6.0.1
    reason: MaintenanceStarted
    target: 6.0.1
  - at: "2027-03-01T12:00:00Z"
    id: e0d6e79dc8e5
    kind: Upcoming
    message: the upgrade from 6.0.0 to 6.0.1 starts at 2027-03-01T12:01:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 6.0.1
  - at: "2027-03-01T12:00:00Z"
    id: ce30fdb71024
    kind: EndOfLife
    message: release cycle 6 reached its end of life on 2026-01-01
    reason: MaintenanceEndOfLife
    target: "6"
  phase: Failed
  reason: RollbackFailed
  version:
    current: 6.0.0
    target: 6.0.1
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.restoring
  namespace: restoring
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: restoring
    uid: f746247a80f5
  resourceVersion: "168"
  uid: 5f32837c3feb
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: restoring
    uid: f746247a80f5
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-restoring-2bb94b87db9c
      namespace: restoring
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: b856c45ae7e6
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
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
      version: 7.2.10
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:57:00Z"
    name: backup-restoring-9312babc31e3
    namespace: restoring
    snapshots:
    - id: s23bf8e8d588c
      path: /data/data
  lastSlot: fc58a111ec19
  message: restoring volume data from backup backup-restoring-2bb94b87db9c
  news:
  - at: "2027-03-01T12:08:00Z"
    id: 683037f555c7
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    target: 7.2.10
  - at: "2027-03-01T12:02:00Z"
    id: 97e8e6363791
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 923119bf49c0
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-01T12:01:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  phase: Restoring
  run:
    backup:
      finishedAt: "2027-03-01T12:57:00Z"
      name: backup-restoring-9312babc31e3
      namespace: restoring
      snapshots:
      - id: s23bf8e8d588c
        path: /data/data
    deadline: "2027-03-01T14:01:00Z"
    evidenceFrom: "2027-03-01T13:01:00Z"
    id: fc58a111ec19
    justification: test
    kind: Restore
    phase: Restoring
    phaseSince: "2027-03-01T13:01:00Z"
    phases:
    - at: "2027-03-01T12:56:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:58:00Z"
      phase: Restoring
    requestedBy: request/fix
    restore:
      runningValue: 1
      seen:
      - restore-restoring-bf5cac1b6e60
      source:
        finishedAt: "2027-03-01T12:03:00Z"
        name: backup-restoring-2bb94b87db9c
        namespace: restoring
        snapshots:
        - id: sdf05addf89ec
          path: /data/data
      step: Copying
    sent:
      at: "2027-03-01T13:02:00Z"
      name: restore-restoring-bf5cac1b6e60
    startedAt: "2027-03-01T12:56:00Z"
  version:
    current: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:41:00Z"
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
    uid: 6c89ca9d134c
  resourceVersion: "180"
  uid: 7f3619357bae
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: rollingback
    uid: 6c89ca9d134c
  policy: redis
status:
  announced:
  - at: "2027-03-01T12:41:00Z"
    target: 7.4.1
  behindSince: "2027-03-01T12:41:00Z"
  blocked:
  - at: "2027-03-01T13:02:00Z"
    reason: VerificationFailed
    target: 7.4.1
  lastBackup:
    finishedAt: "2027-03-01T12:44:00Z"
    name: backup-rollingback-d12304757e04
    namespace: rollingback
    snapshots:
    - id: s381143c32e45
      path: /data/data
  lastSlot: 1a1be644d2ef
  message: '7.4.1 failed verification: after 15m, Ready is False; rolled back, verifying
    7.4.0: Ready is False'
  news:
  - at: "2027-03-01T12:43:00Z"
    id: 38c1652f98ba
    kind: Started
    message: backing up before the change from 7.4.0 to 7.4.1
    reason: MaintenanceStarted
    target: 7.4.1
  - at: "2027-03-01T12:41:00Z"
    id: ae323efa7025
    kind: Upcoming
    message: the upgrade from 7.4.0 to 7.4.1 starts at 2027-03-01T12:42:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.4.1
  phase: RollingBack
  run:
    backup:
      finishedAt: "2027-03-01T12:44:00Z"
      name: backup-rollingback-d12304757e04
      namespace: rollingback
      snapshots:
      - id: s381143c32e45
        path: /data/data
    cause: '7.4.1 failed verification: after 15m, Ready is False'
    deadline: "2027-03-01T13:19:00Z"
    evidenceFrom: "2027-03-01T13:02:00Z"
    from:
      version: 7.4.0
    id: 1a1be644d2ef
    kind: Upgrade
    phase: RollingBack
    phaseSince: "2027-03-01T13:02:00Z"
    phases:
    - at: "2027-03-01T12:43:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:45:00Z"
      phase: Applying
    - at: "2027-03-01T12:47:00Z"
      phase: Verifying
    - at: "2027-03-01T13:02:00Z"
      phase: RollingBack
    recoverable: true
    requestedBy: schedule
    rolledBackAt: "2027-03-01T13:04:00Z"
    startedAt: "2027-03-01T12:43:00Z"
    to:
      version: 7.4.1
    writtenAt: "2027-03-01T12:47:00Z"
  version:
    current: 7.4.0
    target: 7.4.0
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.suspended
  namespace: suspended
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: suspended
    uid: bac489afb3cc
  resourceVersion: "42"
  uid: 66a33fa4b475
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: suspended
    uid: bac489afb3cc
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  message: suspended by annotation
  news:
  - at: "2027-03-01T12:01:00Z"
    id: bf62d5adedfe
    kind: Notice
    message: suspended
    reason: MaintenanceNotice
  notices:
  - message: suspended
    name: suspended
    since: "2027-03-01T12:01:00Z"
  phase: Suspended
  reason: Suspended
  suspendedSince: "2027-03-01T12:00:00Z"
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.unmanaged
  namespace: unmanaged
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: unmanaged
    uid: c4f1924163b6
  resourceVersion: "118"
  uid: 857e80b99af6
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: unmanaged
    uid: c4f1924163b6
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-unmanaged-e215f3270e15
      namespace: unmanaged
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: 48aaf5fb5d2a
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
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
      version: 7.2.10
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-unmanaged-e215f3270e15
    namespace: unmanaged
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: 48aaf5fb5d2a
  message: policy redis no longer selects this instance
  news:
  - at: "2027-03-01T12:08:00Z"
    id: e47594625a2f
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    target: 7.2.10
  - at: "2027-03-01T12:02:00Z"
    id: aa7995b209d8
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 1fc6723aeb5b
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-01T12:01:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  phase: Unmanaged
  reason: NotSelected
  version:
    current: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.uptodate
  namespace: uptodate
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: uptodate
    uid: 637b1b0b036f
  resourceVersion: "95"
  uid: 72d313cb6f83
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: uptodate
    uid: 637b1b0b036f
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-uptodate-459ef3c702a7
      namespace: uptodate
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: 98f88109b586
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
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
      version: 7.2.10
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-uptodate-459ef3c702a7
    namespace: uptodate
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: 98f88109b586
  news:
  - at: "2027-03-01T12:08:00Z"
    id: 0b88c9d792e3
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    target: 7.2.10
  - at: "2027-03-01T12:02:00Z"
    id: 82c9348c0880
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 16b9ca3fc2b5
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-01T12:01:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  phase: UpToDate
  version:
    current: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T13:03:00Z"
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
    uid: 1174d1d37dba
  resourceVersion: "198"
  uid: 67fd349cc4d7
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: verifying
    uid: 1174d1d37dba
  policy: redis
status:
  announced:
  - at: "2027-03-01T13:03:00Z"
    target: 7.2.10
  behindSince: "2027-03-01T13:03:00Z"
  lastBackup:
    finishedAt: "2027-03-01T13:06:00Z"
    name: backup-verifying-0ce2521d3145
    namespace: verifying
    snapshots:
    - id: s688e784a5425
      path: /data/data
  lastSlot: 4b87828fe251
  message: 'verifying 7.2.10: Ready is from before the last change of the spec'
  news:
  - at: "2027-03-01T13:05:00Z"
    id: 465be414bebb
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  - at: "2027-03-01T13:03:00Z"
    id: 8acf586c612e
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-01T13:04:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  phase: Verifying
  run:
    backup:
      finishedAt: "2027-03-01T13:06:00Z"
      name: backup-verifying-0ce2521d3145
      namespace: verifying
      snapshots:
      - id: s688e784a5425
        path: /data/data
    deadline: "2027-03-01T13:24:00Z"
    evidenceFrom: "2027-03-01T13:07:00Z"
    from:
      version: 7.2.8
    id: 4b87828fe251
    kind: Upgrade
    phase: Verifying
    phaseSince: "2027-03-01T13:09:00Z"
    phases:
    - at: "2027-03-01T13:05:00Z"
      phase: BackingUp
    - at: "2027-03-01T13:07:00Z"
      phase: Applying
    - at: "2027-03-01T13:09:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T13:05:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T13:09:00Z"
  version:
    current: 7.2.10
    target: 7.2.10
  wave: all
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.waiting
  namespace: waiting
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: waiting
    uid: 8b2788092a85
  resourceVersion: "43"
  uid: 76a7c76a44c8
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: waiting
    uid: 8b2788092a85
  policy: redis
status:
  announced:
  - at: "2027-03-01T12:00:00Z"
    target: 7.2.10
  behindSince: "2027-03-01T12:00:00Z"
  message: the window is closed
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 03f787b10065
    kind: Upcoming
    message: the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-07T01:00:00Z at the
      earliest
    reason: MaintenanceAnnounced
    target: 7.2.10
  nextWindow: "2027-03-07T01:00:00Z"
  phase: Waiting
  reason: WindowClosed
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T13:05:00Z"
  generation: 1
  name: applying
  namespace: applying
  resourceVersion: "175"
  uid: cdfa6da8e3f3
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T13:05:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T13:05:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:56:00Z"
  generation: 1
  name: backingup
  namespace: backingup
  resourceVersion: "136"
  uid: 4ba6a1e8f94f
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:56:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:56:00Z"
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
    maintenance.fn.crossplane.io/last-write: 04c1eafd6d6f/back
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  name: failed
  namespace: failed
  resourceVersion: "102"
  uid: c640d4b3b6bf
spec:
  replicas: 1
  version: 6.0.0
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:06:00Z"
    observedGeneration: 4
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  replicas: 1
  version: 6.0.0
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: fc58a111ec19/stop
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: restoring
  namespace: restoring
  resourceVersion: "156"
  uid: f746247a80f5
spec:
  replicas: 0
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
  replicas: 0
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 1a1be644d2ef/back
  creationTimestamp: "2027-03-01T12:41:00Z"
  generation: 4
  name: rollingback
  namespace: rollingback
  resourceVersion: "170"
  uid: 6c89ca9d134c
spec:
  replicas: 1
  version: 7.4.0
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:46:00Z"
    observedGeneration: 3
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:41:00Z"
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
    maintenance.fn.crossplane.io/suspend: "true"
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: suspended
  namespace: suspended
  resourceVersion: "18"
  uid: bac489afb3cc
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
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 48aaf5fb5d2a/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  labels:
    left: "true"
  name: unmanaged
  namespace: unmanaged
  resourceVersion: "110"
  uid: c4f1924163b6
spec:
  replicas: 1
  version: 7.2.10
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
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 98f88109b586/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: uptodate
  namespace: uptodate
  resourceVersion: "81"
  uid: 637b1b0b036f
spec:
  replicas: 1
  version: 7.2.10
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
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 4b87828fe251/forward
  creationTimestamp: "2027-03-01T13:03:00Z"
  generation: 2
  name: verifying
  namespace: verifying
  resourceVersion: "194"
  uid: 1174d1d37dba
spec:
  replicas: 1
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T13:03:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T13:03:00Z"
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
    maintenance.fn.crossplane.io/window: Sun 02:00+2h
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: waiting
  namespace: waiting
  resourceVersion: "22"
  uid: 8b2788092a85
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
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T13:05:00Z"
  generation: 1
  name: daily
  namespace: applying
  resourceVersion: "174"
  uid: 8a7cf5013880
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
  creationTimestamp: "2027-03-01T12:56:00Z"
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
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: daily
  namespace: failed
  resourceVersion: "24"
  uid: 57f02cda9e2f
spec:
  backend:
    s3:
      bucket: failed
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
  namespace: restoring
  resourceVersion: "10"
  uid: 5129bd227d5e
spec:
  backend:
    s3:
      bucket: restoring
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:41:00Z"
  generation: 1
  name: daily
  namespace: rollingback
  resourceVersion: "112"
  uid: 360b9618e4e4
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
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: daily
  namespace: suspended
  resourceVersion: "16"
  uid: 61ccb3d36cc5
spec:
  backend:
    s3:
      bucket: suspended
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
  namespace: unmanaged
  resourceVersion: "13"
  uid: ccecd68aa081
spec:
  backend:
    s3:
      bucket: unmanaged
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
  namespace: uptodate
  resourceVersion: "7"
  uid: db03d3b81342
spec:
  backend:
    s3:
      bucket: uptodate
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T13:03:00Z"
  generation: 1
  name: daily
  namespace: verifying
  resourceVersion: "164"
  uid: 5570c27c3b3a
spec:
  backend:
    s3:
      bucket: verifying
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
  namespace: waiting
  resourceVersion: "20"
  uid: 8622e04cf57c
spec:
  backend:
    s3:
      bucket: waiting
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: applying/applying
  creationTimestamp: "2027-03-01T13:08:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: cdfa6da8e3f3
    maintenance.fn.crossplane.io/policy: redis
  name: backup-applying-b2214cf37a82
  namespace: applying
  resourceVersion: "195"
  uid: 7deb1ba179b6
spec:
  backend:
    s3:
      bucket: applying
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T13:08:00Z"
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
  creationTimestamp: "2027-03-01T12:59:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 4ba6a1e8f94f
    maintenance.fn.crossplane.io/policy: redis
  name: backup-backingup-3d7d86582a45
  namespace: backingup
  resourceVersion: "150"
  uid: 729798c8a8c5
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
    maintenance.fn.crossplane.io/instance: failed/failed
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: c640d4b3b6bf
    maintenance.fn.crossplane.io/policy: redis
  name: backup-failed-8148dfec2fee
  namespace: failed
  resourceVersion: "62"
  uid: f3f249997a65
spec:
  backend:
    s3:
      bucket: failed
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
    maintenance.fn.crossplane.io/instance: restoring/restoring
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: f746247a80f5
    maintenance.fn.crossplane.io/policy: redis
  name: backup-restoring-2bb94b87db9c
  namespace: restoring
  resourceVersion: "64"
  uid: b12854f4326e
spec:
  backend:
    s3:
      bucket: restoring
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
    maintenance.fn.crossplane.io/instance: restoring/restoring
  creationTimestamp: "2027-03-01T12:57:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: f746247a80f5
    maintenance.fn.crossplane.io/policy: redis
  name: backup-restoring-9312babc31e3
  namespace: restoring
  resourceVersion: "144"
  uid: 8abddf4ce9c1
spec:
  backend:
    s3:
      bucket: restoring
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:57:00Z"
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
  creationTimestamp: "2027-03-01T12:44:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 6c89ca9d134c
    maintenance.fn.crossplane.io/policy: redis
  name: backup-rollingback-d12304757e04
  namespace: rollingback
  resourceVersion: "126"
  uid: 8d8ec6bf41dd
spec:
  backend:
    s3:
      bucket: rollingback
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:44:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Backup
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: unmanaged/unmanaged
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: c4f1924163b6
    maintenance.fn.crossplane.io/policy: redis
  name: backup-unmanaged-e215f3270e15
  namespace: unmanaged
  resourceVersion: "66"
  uid: 874a7d778a61
spec:
  backend:
    s3:
      bucket: unmanaged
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
    maintenance.fn.crossplane.io/instance: uptodate/uptodate
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 637b1b0b036f
    maintenance.fn.crossplane.io/policy: redis
  name: backup-uptodate-459ef3c702a7
  namespace: uptodate
  resourceVersion: "68"
  uid: bf812d886cc3
spec:
  backend:
    s3:
      bucket: uptodate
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
    maintenance.fn.crossplane.io/instance: verifying/verifying
  creationTimestamp: "2027-03-01T13:06:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 1174d1d37dba
    maintenance.fn.crossplane.io/policy: redis
  name: backup-verifying-0ce2521d3145
  namespace: verifying
  resourceVersion: "185"
  uid: d909649bc3d4
spec:
  backend:
    s3:
      bucket: verifying
      endpoint: https://s3.example.org
  failedJobsHistoryLimit: 100000
  successfulJobsHistoryLimit: 100000
status:
  conditions:
  - lastTransitionTime: "2027-03-01T13:06:00Z"
    message: ""
    reason: Succeeded
    status: "True"
    type: Completed
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T13:08:00Z"
  generation: 1
  name: s7f9c84db77c5
  namespace: applying
  resourceVersion: "196"
  uid: bb89a6a50587
spec:
  date: "2027-03-01T13:08:00Z"
  id: s7f9c84db77c5
  paths:
  - /data/data
  repository: s3:https://s3.example.org/applying
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  name: sdf05addf89ec
  namespace: failed
  resourceVersion: "63"
  uid: 35a6899496df
spec:
  date: "2027-03-01T12:03:00Z"
  id: sdf05addf89ec
  paths:
  - /data/data
  repository: s3:https://s3.example.org/failed
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:57:00Z"
  generation: 1
  name: s23bf8e8d588c
  namespace: restoring
  resourceVersion: "145"
  uid: a0ed3ca2443e
spec:
  date: "2027-03-01T12:57:00Z"
  id: s23bf8e8d588c
  paths:
  - /data/data
  repository: s3:https://s3.example.org/restoring
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  name: sdf05addf89ec
  namespace: restoring
  resourceVersion: "65"
  uid: b875b7651d3d
spec:
  date: "2027-03-01T12:03:00Z"
  id: sdf05addf89ec
  paths:
  - /data/data
  repository: s3:https://s3.example.org/restoring
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:44:00Z"
  generation: 1
  name: s381143c32e45
  namespace: rollingback
  resourceVersion: "127"
  uid: 57a6951e801c
spec:
  date: "2027-03-01T12:44:00Z"
  id: s381143c32e45
  paths:
  - /data/data
  repository: s3:https://s3.example.org/rollingback
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  name: sdf05addf89ec
  namespace: unmanaged
  resourceVersion: "67"
  uid: c8bb61fafde2
spec:
  date: "2027-03-01T12:03:00Z"
  id: sdf05addf89ec
  paths:
  - /data/data
  repository: s3:https://s3.example.org/unmanaged
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  name: sdf05addf89ec
  namespace: uptodate
  resourceVersion: "69"
  uid: 5b7128a5c963
spec:
  date: "2027-03-01T12:03:00Z"
  id: sdf05addf89ec
  paths:
  - /data/data
  repository: s3:https://s3.example.org/uptodate
---
apiVersion: k8up.io/v1
kind: Snapshot
metadata:
  creationTimestamp: "2027-03-01T13:06:00Z"
  generation: 1
  name: s688e784a5425
  namespace: verifying
  resourceVersion: "186"
  uid: 6e50771c5b14
spec:
  date: "2027-03-01T13:06:00Z"
  id: s688e784a5425
  paths:
  - /data/data
  repository: s3:https://s3.example.org/verifying
---
apiVersion: k8up.io/v1
kind: Restore
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: restoring/restoring
  creationTimestamp: "2027-03-01T13:02:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: f746247a80f5
    maintenance.fn.crossplane.io/policy: redis
  name: restore-restoring-bf5cac1b6e60
  namespace: restoring
  resourceVersion: "162"
  uid: a39c0f712d3a
spec:
  backend:
    s3:
      bucket: restoring
      endpoint: https://s3.example.org
  delete: true
  failedJobsHistoryLimit: 100000
  restoreMethod:
    folder:
      claimName: data
  snapshot: sdf05addf89ec
  successfulJobsHistoryLimit: 100000
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceOutbox
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "199"
  uid: fd7ba56669af
status:
  pending: 0
  queue: 3c097336162dae323efa702538c1652f98ba8e77d21a74f2dc7912913a248acf586c612e455c4f025f86465be414bebb74f7204a8758
  receivers:
  - delivered: 26
    lastSentAt: "2027-03-01T13:10:00Z"
    name: bus
    next: 9
    pending: 0
  since: "2027-03-01T12:08:01Z"
