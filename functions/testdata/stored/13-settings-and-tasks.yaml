# A run of settings and one of a task, a pending value, a blocked one, and a task that has failed.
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
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  rollout:
    haltAfter: 2
    maxConcurrent: 100%
  schedule:
    windows:
    - Tue 22:00-02:00
  settings:
  - desired: instance.spec.memory
    fieldPath: spec.applied.memory
    name: memory
    running: instance.status.memory
  tasks:
  - every: 7d
    job:
      spec:
        template:
          spec:
            containers:
            - image: psql
              name: vacuum
    name: vacuum
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 15
  name: redis
  resourceVersion: "85"
  uid: fbe806fc3050
status:
  budget: 3
  conditions:
  - lastTransitionTime: "2027-03-02T22:32:00Z"
    message: ""
    observedGeneration: 15
    reason: RunsInFlight
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 15
    reason: RunsInFlight
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-02T22:32:00Z"
    message: RunsInFlight
    observedGeneration: 15
    reason: RunsInFlight
    status: "True"
    type: Reconciling
  counts:
    failed: 0
    inFlight: 2
    instances: 3
    suspended: 0
    upToDate: 0
    waiting: 1
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"windows":["Tue
      22:00-02:00"]},"settings":[{"name":"memory","desired":"instance.spec.memory","fieldPath":"spec.applied.memory","running":"instance.status.memory"}],"tasks":[{"name":"vacuum","every":"7d","job":{"spec":{"template":{"spec":{"containers":[{"image":"psql","name":"vacuum"}]}}}}}],"rollout":{"maxConcurrent":"100%","haltAfter":2}}'
    uid: 9d0d6cd4fec8
  observedGeneration: 15
  reasons:
    RolledBack: 1
  slots:
  - id: d442e2d5b272
    instance: shop/shop
    kind: Task
    requestedBy: schedule
    to:
      task: vacuum
    uid: 903981d98274
  - from:
      settings:
      - fieldPath: spec.applied.memory
        name: memory
        value: 1Gi
    id: 51e7f4e75662
    instance: cart/cart
    kind: Reconfigure
    requestedBy: schedule
    to:
      settings:
      - fieldPath: spec.applied.memory
        name: memory
        value: 2Gi
    uid: 7aac38621630
  tally:
    days:
    - day: "2027-03-02"
      digest: 947b4f07f993
      runs: 2
    since: "2027-03-01T12:00:00Z"
  targets:
  - failures:
    - at: "2027-03-02T22:28:00Z"
      instance: blocked/blocked
      run: fdd2eba0cb53
      uid: 1fe50be96105
    target: task/vacuum
  totals:
    phases:
      Applying:
        count: 2
        seconds: 300
        upTo:
          "120": 1
          "300": 1
      RollingBack:
        count: 1
        seconds: 300
        upTo:
          "300": 1
      Verifying:
        count: 1
        seconds: 900
        upTo:
          "900": 1
    runs:
      Reconfigure/RolledBack: 1
      Task/Failed: 1
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 12
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.blocked
  namespace: blocked
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: blocked
    uid: 1fe50be96105
  resourceVersion: "48"
  uid: e87791d298e6
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: blocked
    uid: 1fe50be96105
  policy: redis
status:
  blockedSettings:
  - at: "2027-03-02T22:23:00Z"
    digest: c61399a484a6
    message: The setting memory=1Mi has failed. It is not tried again until you change
      it, or the platform team clears that
    name: memory
    reason: RolledBack
  conditions:
  - lastTransitionTime: "2027-03-02T22:25:00Z"
    message: ""
    observedGeneration: 12
    reason: RolledBack
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 12
    reason: RolledBack
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-02T22:28:00Z"
    message: 'RolledBack: a person is needed. The rest of this status says why.'
    observedGeneration: 12
    reason: RolledBack
    status: "True"
    type: Stalled
  history:
  - finishedAt: "2027-03-02T22:28:00Z"
    id: fdd2eba0cb53
    kind: Task
    message: 'the task vacuum has failed: Job blocked/task-blocked-834ebdf9f857 failed
      (BackoffLimitExceeded)'
    outcome: Failed
    phases:
    - at: "2027-03-02T22:25:00Z"
      phase: Applying
    previous: 591b2b4317de
    requestedBy: schedule
    startedAt: "2027-03-02T22:25:00Z"
    task:
      object: blocked/task-blocked-834ebdf9f857
      started: true
    to:
      task: vacuum
    writtenAt: "2027-03-02T22:27:00Z"
  - evidence:
      arrivedAt: "2027-03-02T22:21:00Z"
    finishedAt: "2027-03-02T22:23:00Z"
    from:
      settings:
      - fieldPath: spec.applied.memory
        name: memory
        value: 1Gi
    id: 591b2b4317de
    kind: Reconfigure
    message: 'memory=1Mi failed verification: after 15m, Ready is False; rolled back
      to memory=1Gi'
    outcome: RolledBack
    phases:
    - at: "2027-03-02T22:01:00Z"
      phase: Applying
    - at: "2027-03-02T22:03:00Z"
      phase: Verifying
    - at: "2027-03-02T22:18:00Z"
      phase: RollingBack
    previous: none
    requestedBy: schedule
    startedAt: "2027-03-02T22:01:00Z"
    to:
      settings:
      - fieldPath: spec.applied.memory
        name: memory
        value: 1Mi
    writtenAt: "2027-03-02T22:03:00Z"
  lastSlot: fdd2eba0cb53
  message: 'The setting memory=1Mi has failed. It is not tried again until you change
    it, or the platform team clears that. To see the details, run: kubectl maintenance
    explain redis blocked/blocked'
  news:
  - at: "2027-03-02T22:28:00Z"
    id: df62a3fcde1c
    kind: Failed
    message: 'the task vacuum has failed: Job blocked/task-blocked-834ebdf9f857 failed
      (BackoffLimitExceeded)'
    reason: MaintenanceFailed
    runID: fdd2eba0cb53
    target: task vacuum
  - at: "2027-03-02T22:27:00Z"
    id: 3b802997a0ea
    kind: Started
    message: the task vacuum has started
    reason: MaintenanceStarted
    target: task vacuum
  - at: "2027-03-02T22:23:00Z"
    id: fe9894abdada
    kind: RolledBack
    message: 'memory=1Mi failed verification: after 15m, Ready is False; rolled back
      to memory=1Gi'
    reason: MaintenanceRolledBack
    runID: 591b2b4317de
    target: memory=1Mi
  - at: "2027-03-02T22:03:00Z"
    id: 76993c35dc8b
    kind: Started
    message: changed from memory=1Gi to memory=1Mi; verifying
    reason: MaintenanceStarted
    target: memory=1Mi
  - at: "2027-03-01T12:02:00Z"
    id: 03c3dbb055c8
    kind: Upcoming
    message: 'This is pending: memory from 1Gi to 1Mi. It will be applied in the window,
      at 2027-03-02T22:00:00Z at the earliest'
    reason: MaintenancePending
  observedGeneration: 12
  pending:
  - from: 1Gi
    message: The setting memory=1Mi has failed. It is not tried again until you change
      it, or the platform team clears that
    name: memory
    reason: RolledBack
    since: "2027-03-02T22:20:00Z"
    to: 1Mi
  phase: Waiting
  reason: RolledBack
  tasks:
  - every: 7d
    failure:
      at: "2027-03-02T22:28:00Z"
      message: 'The task vacuum has failed: Job blocked/task-blocked-834ebdf9f857
        failed (BackoffLimitExceeded). It is not repeated before 2027-03-09T22:00:00Z.
        The platform team can have it tried again'
      reason: TaskFailed
    name: vacuum
    nextTurn: "2027-03-09T22:00:00Z"
  timeZone: UTC
  window: Tue 22:00-02:00
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-02T22:31:00Z"
  generation: 4
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.cart
  namespace: cart
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 7aac38621630
  resourceVersion: "91"
  uid: 721b84809c4a
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 7aac38621630
  policy: redis
status:
  conditions:
  - lastTransitionTime: "2027-03-02T22:37:00Z"
    message: ""
    observedGeneration: 4
    reason: Verifying
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-02T22:31:00Z"
    message: ""
    observedGeneration: 4
    reason: Verifying
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-02T22:37:00Z"
    message: Verifying
    observedGeneration: 4
    reason: Verifying
    status: "True"
    type: Reconciling
  lastSlot: 51e7f4e75662
  message: 'verifying memory=2Gi: nothing shows that the service has taken the change'
  news:
  - at: "2027-03-02T22:39:00Z"
    id: 1d3491e83c1f
    kind: Started
    message: changed from memory=1Gi to memory=2Gi; verifying
    reason: MaintenanceStarted
    target: memory=2Gi
  - at: "2027-03-02T22:36:00Z"
    id: a22b8941e7dd
    kind: Upcoming
    message: 'This is pending: memory from 1Gi to 2Gi. It has no date yet, because
      of this (Suspended): suspended by annotation'
    reason: MaintenancePending
  observedGeneration: 4
  phase: Verifying
  run:
    deadline: "2027-03-02T22:54:00Z"
    evidence:
      conditionsDatedAt: "2027-03-02T22:31:00Z"
    evidenceFrom: "2027-03-02T22:37:00Z"
    from:
      settings:
      - fieldPath: spec.applied.memory
        name: memory
        value: 1Gi
    id: 51e7f4e75662
    kind: Reconfigure
    phase: Verifying
    phaseSince: "2027-03-02T22:39:00Z"
    phases:
    - at: "2027-03-02T22:37:00Z"
      phase: Applying
    - at: "2027-03-02T22:39:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-02T22:37:00Z"
    to:
      settings:
      - fieldPath: spec.applied.memory
        name: memory
        value: 2Gi
    writtenAt: "2027-03-02T22:39:00Z"
  suspendedSince: "2027-03-02T22:31:00Z"
  tasks:
  - dueSince: "2027-03-02T22:31:00Z"
    name: vacuum
  timeZone: UTC
  window: Tue 22:00-02:00
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-02T22:31:00Z"
  generation: 5
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.shop
  namespace: shop
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: shop
    uid: 903981d98274
  resourceVersion: "94"
  uid: 7f81d3404f8a
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: shop
    uid: 903981d98274
  policy: redis
status:
  conditions:
  - lastTransitionTime: "2027-03-02T22:33:00Z"
    message: ""
    observedGeneration: 5
    reason: Applying
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-02T22:31:00Z"
    message: ""
    observedGeneration: 5
    reason: Applying
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-02T22:33:00Z"
    message: Applying
    observedGeneration: 5
    reason: Applying
    status: "True"
    type: Reconciling
  lastSlot: d442e2d5b272
  message: waiting for the task vacuum, shop/task-shop-559391a99ea2
  news:
  - at: "2027-03-02T22:40:00Z"
    id: ea48b1d9c9ee
    kind: Upcoming
    message: 'This is pending: memory from 1Gi to 4Gi. It will be applied by a later
      run, once the one in flight has ended'
    reason: MaintenancePending
  - at: "2027-03-02T22:35:00Z"
    id: 13a3ee5684c4
    kind: Started
    message: the task vacuum has started
    reason: MaintenanceStarted
    target: task vacuum
  observedGeneration: 5
  pending:
  - from: 1Gi
    name: memory
    since: "2027-03-02T22:40:00Z"
    to: 4Gi
  phase: Applying
  run:
    deadline: "2027-03-02T23:35:00Z"
    evidence:
      conditionsDatedAt: "2027-03-02T22:31:00Z"
    evidenceFrom: "2027-03-02T22:35:00Z"
    id: d442e2d5b272
    kind: Task
    phase: Applying
    phaseSince: "2027-03-02T22:35:00Z"
    phases:
    - at: "2027-03-02T22:33:00Z"
      phase: Applying
    requestedBy: schedule
    sent:
      at: "2027-03-02T22:34:00Z"
      name: task-shop-559391a99ea2
    stage: RunningTask
    startedAt: "2027-03-02T22:33:00Z"
    task:
      object: shop/task-shop-559391a99ea2
    to:
      task: vacuum
    writtenAt: "2027-03-02T22:35:00Z"
  tasks:
  - dueSince: "2027-03-02T22:31:00Z"
    name: vacuum
  timeZone: UTC
  watched:
    at: "2027-03-02T22:40:00Z"
    instanceVersion: "92"
  window: Tue 22:00-02:00
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 591b2b4317de/back
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 6
  name: blocked
  namespace: blocked
  resourceVersion: "31"
  uid: 1fe50be96105
spec:
  applied:
    memory: 1Gi
  clients: 100
  disk: 10Gi
  memory: 1Mi
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-02T22:19:00Z"
    observedGeneration: 6
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 6
    status: "True"
    type: Synced
  memory: 1Gi
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 51e7f4e75662/forward
    maintenance.fn.crossplane.io/suspend: "false"
  creationTimestamp: "2027-03-02T22:31:00Z"
  generation: 5
  name: cart
  namespace: cart
  resourceVersion: "89"
  uid: 7aac38621630
spec:
  applied:
    memory: 2Gi
  clients: 100
  disk: 10Gi
  memory: 2Gi
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-02T22:31:00Z"
    observedGeneration: 5
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-02T22:31:00Z"
    observedGeneration: 5
    status: "True"
    type: Synced
  memory: 2Gi
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-02T22:31:00Z"
  generation: 4
  name: shop
  namespace: shop
  resourceVersion: "95"
  uid: 903981d98274
spec:
  applied:
    memory: 1Gi
  clients: 100
  disk: 10Gi
  memory: 4Gi
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-02T22:31:00Z"
    observedGeneration: 4
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-02T22:31:00Z"
    observedGeneration: 4
    status: "True"
    type: Synced
  memory: 1Gi
  replicas: 1
  version: 7.2.8
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: blocked/blocked
  creationTimestamp: "2027-03-02T22:26:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 1fe50be96105
    maintenance.fn.crossplane.io/policy: redis
  name: task-blocked-834ebdf9f857
  namespace: blocked
  resourceVersion: "43"
  uid: 7bd96d8a8443
spec:
  activeDeadlineSeconds: 3600
  backoffLimit: 0
  template:
    spec:
      containers:
      - image: psql
        name: vacuum
      restartPolicy: Never
  ttlSecondsAfterFinished: 86400
status:
  conditions:
  - reason: BackoffLimitExceeded
    status: "True"
    type: Failed
  failed: 1
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: shop/shop
  creationTimestamp: "2027-03-02T22:34:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 903981d98274
    maintenance.fn.crossplane.io/policy: redis
  name: task-shop-559391a99ea2
  namespace: shop
  resourceVersion: "75"
  uid: ea9aee6b2769
spec:
  activeDeadlineSeconds: 3600
  backoffLimit: 0
  template:
    spec:
      containers:
      - image: psql
        name: vacuum
      restartPolicy: Never
  ttlSecondsAfterFinished: 86400
