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
    selector:
      matchExpressions:
      - key: left
        operator: DoesNotExist
  rollout:
    haltAfter: 5
    maxConcurrent: 100%
    waves:
    - name: all
      soak: 1h
  schedule:
    freezes:
    - from: "2026-12-20"
      name: year-end
      until: "2027-01-04"
    maxDeferral: 60d
    minRemaining: 10m
    timeZone: Europe/Zurich
    windows:
    - Mon-Fri 08:00-20:00
  suspendWhen:
  - expression: instance.spec.replicas == 0
    reason: scaled to zero
  version:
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
  resourceVersion: "176"
  uid: 78f86b53ad81
status:
  budget: 9
  counts:
    failed: 1
    inFlight: 5
    instances: 9
    suspended: 1
    upToDate: 1
    waiting: 1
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
      name: backup-restoring-d5e3299acbb9
      namespace: restoring
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    storedAt: "2027-03-01T12:56:00Z"
  slots:
  - id: a457dd2b20eb
    instance: rollingback/rollingback
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.4.1
    uid: 66a4b5353aa0
  - id: 956d6e7d7194
    instance: restoring/restoring
    kind: Restore
    requestedBy: request/fix
    uid: 6259785a63fe
  - id: f30a52c10e68
    instance: backingup/backingup
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 3f4eee4cfa0d
  - id: 3a9142b31f64
    instance: verifying/verifying
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 62553c99c90a
  - id: 4569b2771cee
    instance: applying/applying
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 5c7b9198cc43
  targets:
  - failures:
    - at: "2027-03-01T12:22:00Z"
      instance: failed/failed
      run: e4494ad01f77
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
      run: a457dd2b20eb
    target: 7.4.1
    waves:
    - name: all
      pending: rollingback/rollingback (VerificationFailed)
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
    uid: 5c7b9198cc43
  resourceVersion: "181"
  uid: 9603c1926056
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: applying
    uid: 5c7b9198cc43
  policy: redis
status:
  behindSince: "2027-03-01T13:05:00Z"
  lastBackup:
    finishedAt: "2027-03-01T13:08:00Z"
    name: backup-applying-a5f5f2853a8b
    namespace: applying
    snapshots:
    - id: s7f9c84db77c5
      path: /data/data
  lastSlot: 4569b2771cee
  message: writing 7.2.10
  phase: Applying
  run:
    backup:
      finishedAt: "2027-03-01T13:08:00Z"
      name: backup-applying-a5f5f2853a8b
      namespace: applying
      snapshots:
      - id: s7f9c84db77c5
        path: /data/data
    deadline: "2027-03-01T13:24:00Z"
    evidenceFrom: "2027-03-01T13:09:00Z"
    from:
      version: 7.2.8
    id: 4569b2771cee
    kind: Upgrade
    phase: Applying
    phaseSince: "2027-03-01T13:09:00Z"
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
    uid: 3f4eee4cfa0d
  resourceVersion: "140"
  uid: a847ec1ca783
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: backingup
    uid: 3f4eee4cfa0d
  policy: redis
status:
  behindSince: "2027-03-01T12:56:00Z"
  lastSlot: f30a52c10e68
  message: waiting for backup backingup/backup-backingup-387e370f58a4
  phase: BackingUp
  run:
    attempt:
      number: 1
      seen: true
      sentAt: "2027-03-01T12:59:00Z"
    backup:
      name: backup-backingup-387e370f58a4
      namespace: backingup
    deadline: "2027-03-01T13:58:00Z"
    evidenceFrom: "2027-03-01T12:58:00Z"
    from:
      version: 7.2.8
    id: f30a52c10e68
    kind: Upgrade
    phase: BackingUp
    phaseSince: "2027-03-01T12:58:00Z"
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
    uid: a03e8833d9d3
  resourceVersion: "96"
  uid: 9bb9acc02b1d
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: failed
    uid: a03e8833d9d3
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  blocked:
  - at: "2027-03-01T12:21:00Z"
    reason: VerificationFailed
    target: 6.0.1
  failure:
    at: "2027-03-01T12:38:00Z"
    message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
      to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-784c047c8725,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-784c047c8725
      --confirm failed'
    reason: RollbackFailed
    recoverable: true
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-failed-784c047c8725
      namespace: failed
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:38:00Z"
    from:
      version: 6.0.0
    id: e4494ad01f77
    kind: Upgrade
    message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
      to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-784c047c8725,
      run: kubectl maintenance restore redis failed/failed --backup backup-failed-784c047c8725
      --confirm failed'
    outcome: Failed
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 6.0.1
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-failed-784c047c8725
    namespace: failed
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: e4494ad01f77
  message: '6.0.1 failed verification: after 15m, Ready is False; so did the rollback
    to 6.0.0: after 15m, Ready is False; to restore backup failed/backup-failed-784c047c8725,
    run: kubectl maintenance restore redis failed/failed --backup backup-failed-784c047c8725
    --confirm failed'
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
    uid: 6259785a63fe
  resourceVersion: "153"
  uid: 6410f60ba644
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: restoring
    uid: 6259785a63fe
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-restoring-d5e3299acbb9
      namespace: restoring
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: a3eb8c6dfd28
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:57:00Z"
    name: backup-restoring-77278721f71d
    namespace: restoring
    snapshots:
    - id: s23bf8e8d588c
      path: /data/data
  lastSlot: 956d6e7d7194
  message: restoring volume data from backup backup-restoring-d5e3299acbb9
  phase: Restoring
  run:
    backup:
      finishedAt: "2027-03-01T12:57:00Z"
      name: backup-restoring-77278721f71d
      namespace: restoring
      snapshots:
      - id: s23bf8e8d588c
        path: /data/data
    deadline: "2027-03-01T14:01:00Z"
    evidenceFrom: "2027-03-01T13:01:00Z"
    id: 956d6e7d7194
    justification: test
    kind: Restore
    phase: Restoring
    phaseSince: "2027-03-01T13:01:00Z"
    requestedBy: request/fix
    restore:
      runningValue: 1
      seen:
      - restore-restoring-70de694cbdef
      source:
        finishedAt: "2027-03-01T12:03:00Z"
        name: backup-restoring-d5e3299acbb9
        namespace: restoring
        snapshots:
        - id: sdf05addf89ec
          path: /data/data
      step: Copying
    sent:
      at: "2027-03-01T13:02:00Z"
      name: restore-restoring-70de694cbdef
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
    uid: 66a4b5353aa0
  resourceVersion: "164"
  uid: 3884bda8d903
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: rollingback
    uid: 66a4b5353aa0
  policy: redis
status:
  behindSince: "2027-03-01T12:41:00Z"
  blocked:
  - at: "2027-03-01T13:02:00Z"
    reason: VerificationFailed
    target: 7.4.1
  lastBackup:
    finishedAt: "2027-03-01T12:44:00Z"
    name: backup-rollingback-7b1434e0bbd9
    namespace: rollingback
    snapshots:
    - id: s381143c32e45
      path: /data/data
  lastSlot: a457dd2b20eb
  message: '7.4.1 failed verification: after 15m, Ready is False; rolled back, verifying
    7.4.0: Ready is False'
  phase: RollingBack
  run:
    backup:
      finishedAt: "2027-03-01T12:44:00Z"
      name: backup-rollingback-7b1434e0bbd9
      namespace: rollingback
      snapshots:
      - id: s381143c32e45
        path: /data/data
    cause: '7.4.1 failed verification: after 15m, Ready is False'
    deadline: "2027-03-01T13:19:00Z"
    evidenceFrom: "2027-03-01T13:02:00Z"
    from:
      version: 7.4.0
    id: a457dd2b20eb
    kind: Upgrade
    phase: RollingBack
    phaseSince: "2027-03-01T13:02:00Z"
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
    uid: 754e88c21c59
  resourceVersion: "27"
  uid: ccfa3a5076dc
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: suspended
    uid: 754e88c21c59
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  message: suspended by annotation
  phase: Suspended
  reason: Suspended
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
    uid: 7ddd7eeef059
  resourceVersion: "105"
  uid: c9fec3c7418a
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: unmanaged
    uid: 7ddd7eeef059
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-unmanaged-d60f77aa64c0
      namespace: unmanaged
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: 2dc90103e8ff
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-unmanaged-d60f77aa64c0
    namespace: unmanaged
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: 2dc90103e8ff
  message: policy redis no longer selects this instance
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
    uid: 39ee577a1298
  resourceVersion: "83"
  uid: f8931d5c0e8c
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: uptodate
    uid: 39ee577a1298
  policy: redis
status:
  history:
  - backup:
      finishedAt: "2027-03-01T12:03:00Z"
      name: backup-uptodate-2005ec5838eb
      namespace: uptodate
      snapshots:
      - id: sdf05addf89ec
        path: /data/data
    finishedAt: "2027-03-01T12:08:00Z"
    from:
      version: 7.2.8
    id: 969a4b07b34e
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:06:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-uptodate-2005ec5838eb
    namespace: uptodate
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
  lastSlot: 969a4b07b34e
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
    uid: 62553c99c90a
  resourceVersion: "182"
  uid: f5a9870ea1a0
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: verifying
    uid: 62553c99c90a
  policy: redis
status:
  behindSince: "2027-03-01T13:03:00Z"
  lastBackup:
    finishedAt: "2027-03-01T13:06:00Z"
    name: backup-verifying-ff45b8a91a2d
    namespace: verifying
    snapshots:
    - id: s688e784a5425
      path: /data/data
  lastSlot: 3a9142b31f64
  message: 'verifying 7.2.10: Ready is from before the last change of the spec'
  phase: Verifying
  run:
    backup:
      finishedAt: "2027-03-01T13:06:00Z"
      name: backup-verifying-ff45b8a91a2d
      namespace: verifying
      snapshots:
      - id: s688e784a5425
        path: /data/data
    deadline: "2027-03-01T13:24:00Z"
    evidenceFrom: "2027-03-01T13:07:00Z"
    from:
      version: 7.2.8
    id: 3a9142b31f64
    kind: Upgrade
    phase: Verifying
    phaseSince: "2027-03-01T13:09:00Z"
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
    uid: 9f907eea7dda
  resourceVersion: "30"
  uid: 8e283bbfa4db
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: waiting
    uid: 9f907eea7dda
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  message: the window is closed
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
  resourceVersion: "160"
  uid: 5c7b9198cc43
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
  resourceVersion: "123"
  uid: 3f4eee4cfa0d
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
    maintenance.fn.crossplane.io/last-write: e4494ad01f77/back
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  name: failed
  namespace: failed
  resourceVersion: "90"
  uid: a03e8833d9d3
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
    maintenance.fn.crossplane.io/last-write: 956d6e7d7194/stop
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: restoring
  namespace: restoring
  resourceVersion: "142"
  uid: 6259785a63fe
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
    maintenance.fn.crossplane.io/last-write: a457dd2b20eb/back
  creationTimestamp: "2027-03-01T12:41:00Z"
  generation: 4
  name: rollingback
  namespace: rollingback
  resourceVersion: "155"
  uid: 66a4b5353aa0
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
  resourceVersion: "15"
  uid: 754e88c21c59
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
    maintenance.fn.crossplane.io/last-write: 2dc90103e8ff/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  labels:
    left: "true"
  name: unmanaged
  namespace: unmanaged
  resourceVersion: "98"
  uid: 7ddd7eeef059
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
    maintenance.fn.crossplane.io/last-write: 969a4b07b34e/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: uptodate
  namespace: uptodate
  resourceVersion: "69"
  uid: 39ee577a1298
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
    maintenance.fn.crossplane.io/last-write: 3a9142b31f64/forward
  creationTimestamp: "2027-03-01T13:03:00Z"
  generation: 2
  name: verifying
  namespace: verifying
  resourceVersion: "178"
  uid: 62553c99c90a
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
  resourceVersion: "19"
  uid: 9f907eea7dda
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
  resourceVersion: "159"
  uid: be7bbdf45b18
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
  resourceVersion: "122"
  uid: dae7688ab0cc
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
  resourceVersion: "21"
  uid: 13a1af27c500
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
  resourceVersion: "7"
  uid: 0284d59d7f18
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
  resourceVersion: "100"
  uid: 81e51c1231dc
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
  resourceVersion: "13"
  uid: 6691f22b76b7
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
  resourceVersion: "10"
  uid: 97f5e4b2a1f5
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
  resourceVersion: "4"
  uid: 824bfcc974f2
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
  resourceVersion: "150"
  uid: ad06d8f25cd9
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
  resourceVersion: "17"
  uid: 6d05d483ac25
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
    maintenance.fn.crossplane.io/instance-uid: 5c7b9198cc43
    maintenance.fn.crossplane.io/policy: redis
  name: backup-applying-a5f5f2853a8b
  namespace: applying
  resourceVersion: "179"
  uid: 6ebb1c07de4f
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
    maintenance.fn.crossplane.io/instance-uid: 3f4eee4cfa0d
    maintenance.fn.crossplane.io/policy: redis
  name: backup-backingup-387e370f58a4
  namespace: backingup
  resourceVersion: "136"
  uid: 55faed1171ba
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
    maintenance.fn.crossplane.io/instance-uid: a03e8833d9d3
    maintenance.fn.crossplane.io/policy: redis
  name: backup-failed-784c047c8725
  namespace: failed
  resourceVersion: "50"
  uid: 2177383591b4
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
  creationTimestamp: "2027-03-01T12:57:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 6259785a63fe
    maintenance.fn.crossplane.io/policy: redis
  name: backup-restoring-77278721f71d
  namespace: restoring
  resourceVersion: "130"
  uid: 128d7c7317e1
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
    maintenance.fn.crossplane.io/instance: restoring/restoring
  creationTimestamp: "2027-03-01T12:03:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 6259785a63fe
    maintenance.fn.crossplane.io/policy: redis
  name: backup-restoring-d5e3299acbb9
  namespace: restoring
  resourceVersion: "52"
  uid: 417e3d20e766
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
    maintenance.fn.crossplane.io/instance: rollingback/rollingback
  creationTimestamp: "2027-03-01T12:44:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 66a4b5353aa0
    maintenance.fn.crossplane.io/policy: redis
  name: backup-rollingback-7b1434e0bbd9
  namespace: rollingback
  resourceVersion: "113"
  uid: bbd982297d48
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
    maintenance.fn.crossplane.io/instance-uid: 7ddd7eeef059
    maintenance.fn.crossplane.io/policy: redis
  name: backup-unmanaged-d60f77aa64c0
  namespace: unmanaged
  resourceVersion: "54"
  uid: 318bb83c8d17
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
    maintenance.fn.crossplane.io/instance-uid: 39ee577a1298
    maintenance.fn.crossplane.io/policy: redis
  name: backup-uptodate-2005ec5838eb
  namespace: uptodate
  resourceVersion: "56"
  uid: f535c55b3a80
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
    maintenance.fn.crossplane.io/instance-uid: 62553c99c90a
    maintenance.fn.crossplane.io/policy: redis
  name: backup-verifying-ff45b8a91a2d
  namespace: verifying
  resourceVersion: "169"
  uid: 69a3c09d00a5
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
  resourceVersion: "180"
  uid: ce56987d9548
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
  resourceVersion: "51"
  uid: 1b2b7f032ccf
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
  resourceVersion: "131"
  uid: 62bc52d77468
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
  resourceVersion: "53"
  uid: 4bfd43d270a9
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
  resourceVersion: "114"
  uid: 9bdf13fab6bd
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
  resourceVersion: "55"
  uid: e7bef7b497c7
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
  resourceVersion: "57"
  uid: d34397c7fef6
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
  resourceVersion: "170"
  uid: eba475308bae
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
    maintenance.fn.crossplane.io/instance-uid: 6259785a63fe
    maintenance.fn.crossplane.io/policy: redis
  name: restore-restoring-70de694cbdef
  namespace: restoring
  resourceVersion: "148"
  uid: 087e3c01038f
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
