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
    selector:
      matchLabels:
        managed: "yes"
  onFailure: Halt
  revision:
    pinLabel: release
  rollout:
    haltAfter: 5
    maxConcurrent: 100%
  schedule:
    always: true
  together: true
  verify:
    smokeTest:
      spec:
        template:
          spec:
            containers:
            - image: b
              name: a
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.9
      - version: 7.2.10
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositionRevision
metadata:
  creationTimestamp: "2027-02-27T12:00:00Z"
  generation: 1
  labels:
    crossplane.io/composition-name: redis
    release: v1
  name: redis-a
  resourceVersion: "3"
  uid: cfaed20cd94c
spec:
  revision: 1
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositionRevision
metadata:
  creationTimestamp: "2027-02-28T12:00:00Z"
  generation: 1
  labels:
    crossplane.io/composition-name: redis
    release: v2
  name: redis-b
  resourceVersion: "4"
  uid: c53c8dea322a
spec:
  revision: 2
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 87da83d28a11/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 3
  labels:
    managed: "no"
  name: deselected
  namespace: deselected
  resourceVersion: "18"
  uid: 15321292a92d
spec:
  crossplane:
    compositionRef:
      name: redis
    compositionRevisionRef:
      name: redis-b
    compositionUpdatePolicy: Manual
  replicas: 1
  version: 7.2.10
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
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 8610108afd4b/forward
  creationTimestamp: "2027-03-01T12:22:00Z"
  generation: 3
  labels:
    managed: "yes"
  name: lost
  namespace: lost
  resourceVersion: "36"
  uid: b84712ca7cb8
spec:
  crossplane:
    compositionRef:
      name: redis
    compositionRevisionRef:
      name: redis-b
    compositionUpdatePolicy: Manual
  replicas: 1
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:22:00Z"
    observedGeneration: 3
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:22:00Z"
    observedGeneration: 3
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.10
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: lost/lost
  creationTimestamp: "2027-03-01T12:28:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: b84712ca7cb8
    maintenance.fn.crossplane.io/policy: redis
  name: smoke-lost-7225a52e17d8
  namespace: lost
  resourceVersion: "41"
  uid: 28bc8d0abf2e
spec:
  activeDeadlineSeconds: 900
  template:
    spec:
      containers:
      - image: b
        name: a
      restartPolicy: Never
  ttlSecondsAfterFinished: 86400
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: redis
  resourceVersion: "38"
  uid: e1fc755d556f
status:
  budget: 1
  counts:
    failed: 1
    inFlight: 1
    instances: 2
    suspended: 0
    upToDate: 0
    waiting: 0
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  reasons:
    VerificationFailed: 1
  slots:
  - from:
      revision: redis-a
      version: 7.2.8
    id: 8610108afd4b
    instance: lost/lost
    kind: Upgrade
    requestedBy: schedule
    to:
      revision: redis-b
      version: 7.2.10
    uid: b84712ca7cb8
  targets:
  - failures:
    - at: "2027-03-01T12:19:00Z"
      instance: deselected/deselected
      run: 87da83d28a11
    running: 1
    target: 7.2.10
  - failures:
    - at: "2027-03-01T12:19:00Z"
      instance: deselected/deselected
      run: 87da83d28a11
    pin: v2
    revision: true
    running: 1
    target: redis-b
  told:
  - VersionAvailable 7.2.10
  totals:
    phases:
      Applying:
        count: 1
        seconds: 120
        upTo:
          "120": 1
      Verifying:
        count: 1
        seconds: 900
        upTo:
          "900": 1
    runs:
      Upgrade/Failed: 1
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
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.deselected
  namespace: deselected
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: deselected
    uid: 15321292a92d
  resourceVersion: "23"
  uid: bbd860b3c026
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: deselected
    uid: 15321292a92d
  policy: redis
status:
  blocked:
  - at: "2027-03-01T12:19:00Z"
    reason: VerificationFailed
    target: redis-b
  - at: "2027-03-01T12:19:00Z"
    reason: VerificationFailed
    target: 7.2.10
  failure:
    at: "2027-03-01T12:19:00Z"
    cause: 'revision redis-b with 7.2.10 failed verification: after 15m, Ready is
      False; it was not rolled back, because spec.onFailure is Halt'
    deselected: true
    message: 'revision redis-b with 7.2.10 failed verification: after 15m, Ready is
      False; it was not rolled back, because spec.onFailure is Halt; no backup was
      taken; first mend this: policy redis no longer selects this instance; to roll
      back to revision redis-a with 7.2.8, run: kubectl maintenance rollback redis
      deselected/deselected --reason TEXT'
    reason: VerificationFailed
    recoverable: true
  history:
  - field:
      path: spec.version
    finishedAt: "2027-03-01T12:19:00Z"
    from:
      revision: redis-a
      version: 7.2.8
    id: 87da83d28a11
    kind: Upgrade
    message: 'revision redis-b with 7.2.10 failed verification: after 15m, Ready is
      False; it was not rolled back, because spec.onFailure is Halt; no backup was
      taken; first mend this: policy redis no longer selects this instance; to roll
      back to revision redis-a with 7.2.8, run: kubectl maintenance rollback redis
      deselected/deselected --reason TEXT'
    outcome: Failed
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      revision: redis-b
      version: 7.2.10
    writtenAt: "2027-03-01T12:04:00Z"
  lastSlot: 87da83d28a11
  message: 'revision redis-b with 7.2.10 failed verification: after 15m, Ready is
    False; it was not rolled back, because spec.onFailure is Halt; no backup was taken;
    first mend this: policy redis no longer selects this instance; to roll back to
    revision redis-a with 7.2.8, run: kubectl maintenance rollback redis deselected/deselected
    --reason TEXT'
  news:
  - at: "2027-03-01T12:19:00Z"
    id: 257ae6f240eb
    kind: Failed
    message: 'revision redis-b with 7.2.10 failed verification: after 15m, Ready is
      False; it was not rolled back, because spec.onFailure is Halt; no backup was
      taken; first mend this: policy redis no longer selects this instance; to roll
      back to revision redis-a with 7.2.8, run: kubectl maintenance rollback redis
      deselected/deselected --reason TEXT'
    reason: MaintenanceFailed
    target: revision redis-b with 7.2.10
  - at: "2027-03-01T12:04:00Z"
    id: 0593f284e5cf
    kind: Started
    message: changed from revision redis-a with 7.2.8 to revision redis-b with 7.2.10;
      verifying
    reason: MaintenanceStarted
    target: revision redis-b with 7.2.10
  phase: Failed
  reason: VerificationFailed
  revision:
    current: redis-b
  version:
    current: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:27:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.lost
  namespace: lost
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: lost
    uid: b84712ca7cb8
  resourceVersion: "43"
  uid: a4f5d97a000d
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: lost
    uid: b84712ca7cb8
  policy: redis
status:
  lastSlot: 8610108afd4b
  message: 'verifying revision redis-b with 7.2.10: the smoke test, Job lost/smoke-lost-7225a52e17d8,
    has not finished'
  phase: Verifying
  revision:
    current: redis-b
    target: redis-b
  run:
    deadline: "2027-03-01T12:42:00Z"
    evidenceFrom: "2027-03-01T12:25:00Z"
    field:
      path: spec.version
    from:
      revision: redis-a
      version: 7.2.8
    healthySince: "2027-03-01T12:28:00Z"
    id: 8610108afd4b
    kind: Upgrade
    note: the record was lost during this run, and with it the name of any backup
    phase: Verifying
    phaseSince: "2027-03-01T12:27:00Z"
    phases:
    - at: "2027-03-01T12:27:00Z"
      phase: Verifying
    recordLost: true
    requestedBy: schedule
    sent:
      at: "2027-03-01T12:28:00Z"
      name: smoke-lost-7225a52e17d8
      seen: true
    startedAt: "2027-03-01T12:27:00Z"
    to:
      revision: redis-b
      version: 7.2.10
    writtenAt: "2027-03-01T12:27:00Z"
  version:
    current: 7.2.10
    target: 7.2.10
