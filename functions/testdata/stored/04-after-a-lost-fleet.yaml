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
    k8up:
      paths: '[''/data/data'']'
      stop:
        fieldPath: spec.replicas
        stopped: instance.status.replicas == 0
        value: 0
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  rollout:
    haltAfter: 5
  schedule:
    always: true
  suspendWhen:
  - expression: instance.spec.replicas == 0
    reason: scaled to zero
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.9
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T13:21:00Z"
  generation: 2
  name: redis
  resourceVersion: "118"
  uid: 9250246339b7
spec:
  halt:
  - reason: incident
  haltedWithAll: true
status:
  budget: 1
  counts:
    failed: 1
    inFlight: 0
    instances: 3
    suspended: 0
    upToDate: 1
    waiting: 1
  message: the fleet of policy redis has lost its status, so no upgrade starts; some
    halts may have been lost with it, so check in the output of status that every
    bad target is halted; a person has also halted the whole policy, and the first
    resume lifts only that
  news:
  - at: "2027-03-01T13:21:00Z"
    id: 478edfdafcf6
    kind: Halted
    message: 'the fleet of policy redis has lost its status, so no upgrade starts;
      some halts may have been lost with it, so check in the output of status that
      every bad target is halted; to let upgrades start again, run: kubectl maintenance
      rollout resume redis'
    target: 7.2.9
  - at: "2027-03-01T13:21:00Z"
    id: 215d45f36c40
    kind: VersionAvailable
    message: 7.2.9 is available
    target: 7.2.9
  reason: StateLost
  reasons:
    RollbackFailed: 1
    RolloutHalted: 1
  stateLostAt: "2027-03-01T13:21:00Z"
  targets:
  - failures:
    - at: "2027-03-01T13:18:00Z"
      instance: failed/failed
      run: 1bdd989c80b3
    haltRestoredAt: "2027-03-01T13:21:00Z"
    halted: 'the whole policy redis was halted by a person: incident'
    running: 1
    target: 7.2.9
    undoable: true
  told:
  - VersionAvailable 7.2.9
  - Halted 7.2.9
  versions:
  - firstSeen: "2027-03-01T13:21:00Z"
    version: 7.2.9
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:40:00Z"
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
    uid: af855983f55c
  resourceVersion: "111"
  uid: fb31634ae23f
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: failed
    uid: af855983f55c
  policy: redis
status:
  behindSince: "2027-03-01T12:40:00Z"
  blocked:
  - at: "2027-03-01T13:01:00Z"
    reason: VerificationFailed
    target: 7.2.9
  failure:
    at: "2027-03-01T13:18:00Z"
    cause: '7.2.9 failed verification: after 15m, Ready is False; so did the rollback
      to 7.2.7: after 15m, Ready is False'
    message: '7.2.9 failed verification: after 15m, Ready is False; so did the rollback
      to 7.2.7: after 15m, Ready is False; to restore backup failed/backup-failed-2e8c03b8671b,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-2e8c03b8671b
      --confirm failed; to go forward to 7.2.9 again and keep the present data, run:
      kubectl maintenance hotfix redis failed/failed --version 7.2.9 --skip Backup,Halt,Health,Window
      --reason TEXT'
    reason: RollbackFailed
    recoverable: true
  history:
  - backup:
      finishedAt: "2027-03-01T12:43:00Z"
      name: backup-failed-2e8c03b8671b
      namespace: failed
      snapshots:
      - id: s8a9720638f71
        path: /data/data
      version: 7.2.7
    finishedAt: "2027-03-01T13:18:00Z"
    from:
      version: 7.2.7
    id: 1bdd989c80b3
    kind: Upgrade
    message: '7.2.9 failed verification: after 15m, Ready is False; so did the rollback
      to 7.2.7: after 15m, Ready is False; to restore backup failed/backup-failed-2e8c03b8671b,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-2e8c03b8671b
      --confirm failed; to go forward to 7.2.9 again and keep the present data, run:
      kubectl maintenance hotfix redis failed/failed --version 7.2.9 --skip Backup,Halt,Health,Window
      --reason TEXT'
    outcome: Failed
    phases:
    - at: "2027-03-01T12:42:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:44:00Z"
      phase: Applying
    - at: "2027-03-01T12:46:00Z"
      phase: Verifying
    - at: "2027-03-01T13:01:00Z"
      phase: RollingBack
    requestedBy: schedule
    startedAt: "2027-03-01T12:42:00Z"
    to:
      version: 7.2.9
    writtenAt: "2027-03-01T12:46:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:43:00Z"
    name: backup-failed-2e8c03b8671b
    namespace: failed
    snapshots:
    - id: s8a9720638f71
      path: /data/data
    version: 7.2.7
  lastSlot: 1bdd989c80b3
  message: '7.2.9 failed verification: after 15m, Ready is False; so did the rollback
    to 7.2.7: after 15m, Ready is False; to restore backup failed/backup-failed-2e8c03b8671b,
    run: kubectl maintenance restore redis failed/failed --backup backup-failed-2e8c03b8671b
    --confirm failed; to go forward to 7.2.9 again and keep the present data, run:
    kubectl maintenance hotfix redis failed/failed --version 7.2.9 --skip Backup,Halt,Health,Window
    --reason TEXT'
  news:
  - at: "2027-03-01T13:18:00Z"
    id: c45e40ebbea4
    kind: Failed
    message: '7.2.9 failed verification: after 15m, Ready is False; so did the rollback
      to 7.2.7: after 15m, Ready is False; to restore backup failed/backup-failed-2e8c03b8671b,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-2e8c03b8671b
      --confirm failed; to go forward to 7.2.9 again and keep the present data, run:
      kubectl maintenance hotfix redis failed/failed --version 7.2.9 --skip Backup,Halt,Health,Window
      --reason TEXT'
    reason: MaintenanceFailed
    target: 7.2.9
  - at: "2027-03-01T12:42:00Z"
    id: 0b235f50e662
    kind: Started
    message: backing up before the change from 7.2.7 to 7.2.9
    reason: MaintenanceStarted
    target: 7.2.9
  phase: Failed
  reason: RollbackFailed
  version:
    current: 7.2.7
    target: 7.2.9
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T13:23:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.recordless
  namespace: recordless
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: recordless
    uid: 4b1841c0f3e8
  resourceVersion: "119"
  uid: 20cfbef49ede
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: recordless
    uid: 4b1841c0f3e8
  policy: redis
status:
  behindSince: "2027-03-01T13:23:00Z"
  message: 'the whole policy redis was halted by a person: incident'
  phase: Waiting
  reason: RolloutHalted
  unknownStamp:
    since: "2027-03-01T13:23:00Z"
    value: 89d6d7dd9240/back
  version:
    current: 7.2.8
    target: 7.2.9
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.restored
  namespace: restored
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: restored
    uid: dba16f114ea4
  resourceVersion: "68"
  uid: 69fef7ec627e
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: restored
    uid: dba16f114ea4
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:20:00Z"
      name: backup-restored-8e7d55dce89b
      namespace: restored
      snapshots:
      - id: saf9174a2297b
        path: /data/data
      version: 7.2.9
    finishedAt: "2027-03-01T12:31:00Z"
    id: 60c49a38c5b2
    justification: test
    kind: Restore
    message: restored backup backup-restored-b48abdc90fb3
    note: backup backup-restored-b48abdc90fb3 was taken on 7.2.8, but the instance
      has 7.2.9; a restore does not change the version, and one version may not read
      the other's data
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:19:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:21:00Z"
      phase: Restoring
    - at: "2027-03-01T12:28:00Z"
      phase: Verifying
    requestedBy: request/back
    restoredFrom:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-restored-b48abdc90fb3
      namespace: restored
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
      version: 7.2.8
    startedAt: "2027-03-01T12:19:00Z"
    writtenAt: "2027-03-01T12:28:00Z"
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-restored-b48abdc90fb3
      namespace: restored
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
      version: 7.2.8
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: 9a2386090d3c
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
    finishedAt: "2027-03-01T12:20:00Z"
    name: backup-restored-8e7d55dce89b
    namespace: restored
    snapshots:
    - id: saf9174a2297b
      path: /data/data
    version: 7.2.9
  lastSlot: 60c49a38c5b2
  news:
  - at: "2027-03-01T12:31:00Z"
    id: a9131b55198a
    kind: Succeeded
    message: restored backup backup-restored-b48abdc90fb3
    reason: MaintenanceSucceeded
  - at: "2027-03-01T12:08:00Z"
    id: c9c1a3954634
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.9
    reason: MaintenanceSucceeded
    target: 7.2.9
  - at: "2027-03-01T12:02:00Z"
    id: f357b596d2bb
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.9
    reason: MaintenanceStarted
    target: 7.2.9
  phase: UpToDate
  version:
    current: 7.2.9
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 1bdd989c80b3/back
  creationTimestamp: "2027-03-01T12:40:00Z"
  generation: 4
  name: failed
  namespace: failed
  resourceVersion: "105"
  uid: af855983f55c
spec:
  replicas: 1
  version: 7.2.7
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:47:00Z"
    observedGeneration: 4
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:40:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.7
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 89d6d7dd9240/back
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: recordless
  namespace: recordless
  resourceVersion: "73"
  uid: 4b1841c0f3e8
spec:
  replicas: 1
  version: 7.2.8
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
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 60c49a38c5b2/start
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  name: restored
  namespace: restored
  resourceVersion: "63"
  uid: dba16f114ea4
spec:
  replicas: 1
  version: 7.2.9
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 4
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.9
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:40:00Z"
  generation: 1
  name: daily
  namespace: failed
  resourceVersion: "81"
  uid: 75a24fb571d9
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
  namespace: recordless
  resourceVersion: "7"
  uid: 2abfcee31f05
spec:
  backend:
    s3:
      bucket: recordless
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
  namespace: restored
  resourceVersion: "4"
  uid: 6305047f383b
spec:
  backend:
    s3:
      bucket: restored
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
