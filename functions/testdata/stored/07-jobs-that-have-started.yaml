apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "2"
  uid: 9d0d6cd4fec8
spec:
  hooks:
  - job:
      spec:
        says: unstick ${instance.spec.version}
    name: unstick
    when: Rollback
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  rollout:
    maxConcurrent: 100%
  schedule:
    always: true
  verify:
    smokeTest:
      spec:
        template:
          spec:
            containers:
            - image: b
              name: a
    timeout: 10m
    unknownWhen:
    - expression: instance.status.?phase.hasValue()
      name: switchover
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.9
      - version: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "36"
  uid: c3484da7922c
status:
  budget: 2
  counts:
    failed: 0
    inFlight: 2
    instances: 2
    suspended: 0
    upToDate: 0
    waiting: 0
  message: '7.2.10 is halted, because it failed on unsticking/unsticking; it still
    runs on 1 instance; to send it on to the others all the same, run: kubectl maintenance
    rollout resume redis 7.2.10'
  news:
  - at: "2027-03-01T12:15:00Z"
    id: b3b7ec18c00a
    kind: Halted
    message: '7.2.10 is halted, because it failed on unsticking/unsticking; it still
      runs on 1 instance; to send it on to the others all the same, run: kubectl maintenance
      rollout resume redis 7.2.10'
    target: 7.2.10
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  reason: RolloutHalted
  reasons:
    HookRunning: 1
  slots:
  - from:
      version: 7.2.8
    id: 2abd27fde42d
    instance: unsticking/unsticking
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 3c277947dde8
  - from:
      version: 7.2.8
    id: cf48c4056448
    instance: testing/testing
    kind: Upgrade
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: b82039308d7c
  targets:
  - failures:
    - at: "2027-03-01T12:15:00Z"
      instance: unsticking/unsticking
      run: 2abd27fde42d
      uid: 3c277947dde8
    halted: '7.2.10 is halted, because it failed on unsticking/unsticking; it still
      runs on 1 instance; to send it on to the others all the same, run: kubectl maintenance
      rollout resume redis 7.2.10'
    running: 1
    target: 7.2.10
  told:
  - VersionAvailable 7.2.10
  - Halted 7.2.10
  versions:
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.10
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.9
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.8
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:11:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.testing
  namespace: testing
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: testing
    uid: b82039308d7c
  resourceVersion: "40"
  uid: e2d26c204c7e
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: testing
    uid: b82039308d7c
  policy: redis
status:
  behindSince: "2027-03-01T12:11:00Z"
  lastSlot: cf48c4056448
  message: 'verifying 7.2.10: the smoke test, Job testing/smoke-testing-7e70984832da,
    has not finished'
  news:
  - at: "2027-03-01T12:15:00Z"
    id: 4846da8fd308
    kind: Started
    message: changed from 7.2.8 to 7.2.10; verifying
    reason: MaintenanceStarted
    target: 7.2.10
  phase: Verifying
  run:
    deadline: "2027-03-01T12:25:00Z"
    evidenceFrom: "2027-03-01T12:13:00Z"
    field:
      path: spec.version
    from:
      version: 7.2.8
    healthySince: "2027-03-01T12:15:00Z"
    id: cf48c4056448
    kind: Upgrade
    phase: Verifying
    phaseSince: "2027-03-01T12:15:00Z"
    phases:
    - at: "2027-03-01T12:13:00Z"
      phase: Applying
    - at: "2027-03-01T12:15:00Z"
      phase: Verifying
    requestedBy: schedule
    sent:
      at: "2027-03-01T12:16:00Z"
      name: smoke-testing-7e70984832da
      seen: true
    smokeTestStarted: true
    startedAt: "2027-03-01T12:13:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:15:00Z"
  timeZone: UTC
  version:
    current: 7.2.10
    target: 7.2.10
  window: always
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.unsticking
  namespace: unsticking
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: unsticking
    uid: 3c277947dde8
  resourceVersion: "45"
  uid: 4493dbf5e705
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: unsticking
    uid: 3c277947dde8
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  blocked:
  - at: "2027-03-01T12:14:00Z"
    reason: VerificationFailed
    target: 7.2.10
  lastSlot: 2abd27fde42d
  message: '7.2.10 failed verification: after 10m, Ready is False; 7.2.8 is written
    back, waiting for the hook "unstick", unsticking/hook-unsticking-13a0b130df6e'
  news:
  - at: "2027-03-01T12:04:00Z"
    id: 797b33a3ab70
    kind: Started
    message: changed from 7.2.8 to 7.2.10; verifying
    reason: MaintenanceStarted
    target: 7.2.10
  phase: RollingBack
  reason: HookRunning
  run:
    cause: '7.2.10 failed verification: after 10m, Ready is False'
    deadline: "2027-03-01T12:28:00Z"
    evidenceFrom: "2027-03-01T12:14:00Z"
    field:
      path: spec.version
    from:
      version: 7.2.8
    hooks:
    - name: unstick
      object: unsticking/hook-unsticking-13a0b130df6e
      seen: true
      started: true
      state: Running
    id: 2abd27fde42d
    kind: Upgrade
    phase: RollingBack
    phaseSince: "2027-03-01T12:14:00Z"
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    - at: "2027-03-01T12:14:00Z"
      phase: RollingBack
    recoverable: true
    requestedBy: schedule
    rolledBackAt: "2027-03-01T12:16:00Z"
    sent:
      at: "2027-03-01T12:18:00Z"
      name: hook-unsticking-13a0b130df6e
      seen: true
    stage: RollbackHooks
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:04:00Z"
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.8
  window: always
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: cf48c4056448/forward
  creationTimestamp: "2027-03-01T12:11:00Z"
  generation: 2
  name: testing
  namespace: testing
  resourceVersion: "28"
  uid: b82039308d7c
spec:
  replicas: 1
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:11:00Z"
    observedGeneration: 2
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:11:00Z"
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
    maintenance.fn.crossplane.io/last-write: 2abd27fde42d/back
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  name: unsticking
  namespace: unsticking
  resourceVersion: "33"
  uid: 3c277947dde8
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:04:00Z"
    observedGeneration: 3
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 3
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: testing/testing
  creationTimestamp: "2027-03-01T12:16:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: b82039308d7c
    maintenance.fn.crossplane.io/policy: redis
  name: smoke-testing-7e70984832da
  namespace: testing
  resourceVersion: "39"
  uid: 70517d02661f
spec:
  activeDeadlineSeconds: 600
  template:
    spec:
      containers:
      - image: b
        name: a
      restartPolicy: Never
  ttlSecondsAfterFinished: 86400
status:
  active: 1
  ready: 1
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: unsticking/unsticking
  creationTimestamp: "2027-03-01T12:18:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 3c277947dde8
    maintenance.fn.crossplane.io/policy: redis
  name: hook-unsticking-13a0b130df6e
  namespace: unsticking
  resourceVersion: "44"
  uid: e89fc07a0e35
spec:
  activeDeadlineSeconds: 600
  backoffLimit: 0
  says: unstick 7.2.8
  template:
    spec:
      restartPolicy: Never
  ttlSecondsAfterFinished: 86400
status:
  active: 1
  ready: 1
