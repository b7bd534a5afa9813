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
    reuseWithin: 1d
    timeout: 10m
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  preflight:
  - expression: "true"
    name: size
  rehearsal:
    copy:
      spec:
        restoreFrom: ${backup.snapshots[0].id}
        version: ${current.version}
    restored: resource.status.?restoredFrom.orValue('') == backup.snapshots[0].id
  rollout:
    maxConcurrent: 100%
    spread:
    - by: instance.metadata.namespace
      name: tenant
    waves:
    - approval: true
      name: all
  schedule:
    always: true
    maxDeferral: 60d
  verify:
    timeout: 10m
  version:
    advisories:
      expedite:
        soak: 1h
      fixWithin:
        Critical: 4d
      list:
      - fixed:
        - 7.2.10
        id: CVE-1
        published: "2027-03-01"
        severity: Critical
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.10
      - version: 7.4.0
      - version: 7.4.1
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: redis
  resourceVersion: "83"
  uid: 4173b681f929
spec:
  actions:
  - action: Approve
    at: "2027-03-01T12:01:00Z"
    by: ada
    reason: ticket 12
    target: 7.2.10
  approve:
  - at: "2027-03-01T12:01:00Z"
    by: ada
    reason: ticket 12
    target: 7.2.10
status:
  budget: 4
  counts:
    failed: 0
    inFlight: 0
    instances: 4
    passingOver: 1
    suspended: 1
    upToDate: 1
    waiting: 2
  news:
  - at: "2027-03-01T12:00:00Z"
    id: bd8c774a9609
    kind: ApprovalNeeded
    message: '7.2.10: wave all needs approval; run: kubectl maintenance rollout approve
      redis 7.2.10'
    target: 7.2.10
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
  reasons:
    NewerRuledOut: 1
    RehearsalFailed: 1
    Rehearsing: 1
    Suspended: 1
  rehearsals:
  - endedAt: "2027-03-01T12:20:00Z"
    grantedAt: "2027-03-01T12:02:00Z"
    id: 2bb0ef9ecadf
    instance: allergic/allergic
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: cb7662a9942f
  - grantedAt: "2027-03-01T12:25:00Z"
    id: b4a650db630e
    instance: rehearsing/rehearsing
    requestedBy: schedule
    to:
      version: 7.2.10
    uid: 06ff6ad03d3b
  targets:
  - soakAtMost: 1h0m0s
    target: 7.2.10
    waves:
    - name: all
      ran: true
      soaked: true
      soakingSince: "2027-03-01T12:20:00Z"
      without: allergic/allergic (RehearsalFailed)
  - target: 7.2.8
    waves:
    - name: all
      ran: true
      soaked: true
      soakingSince: "2027-03-01T12:00:00Z"
  told:
  - VersionAvailable 7.2.10
  - VersionAvailable 7.4.1
  - ApprovalNeeded 7.2.10 all
  totals:
    phases:
      Applying:
        count: 1
        seconds: 120
        upTo:
          "120": 1
      BackingUp:
        count: 1
        seconds: 120
        upTo:
          "120": 1
      Verifying:
        count: 1
        seconds: 120
        upTo:
          "120": 1
    runs:
      Upgrade/Succeeded: 1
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
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.allergic
  namespace: allergic
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: allergic
    uid: cb7662a9942f
  resourceVersion: "72"
  uid: cc8338fffe60
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: allergic
    uid: cb7662a9942f
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  groups:
    tenant: allergic
  lastBackup:
    finishedAt: "2027-03-01T12:03:00Z"
    name: backup-allergic-c52c7123afe1
    namespace: allergic
    snapshots:
    - id: sdf05addf89ec
      path: /data/data
    version: 7.2.8
  lastRehearsal: 2bb0ef9ecadf
  lastRestored:
    at: "2027-03-01T12:07:00Z"
    backup: backup-allergic-c52c7123afe1
  message: 'the rehearsal of 7.2.10 failed, because the upgrade fails on this data:
    after 10m, Ready is False: "it cannot read the data"; to rehearse again, run:
    kubectl maintenance rollout retry redis allergic/allergic'
  news:
  - at: "2027-03-01T12:19:00Z"
    id: e8be8acd11df
    kind: Warning
    message: 'the rehearsal of 7.2.10 failed, because the upgrade fails on this data:
      after 10m, Ready is False: "it cannot read the data"'
    reason: MaintenanceRehearsalFailed
    target: 7.2.10
  phase: Waiting
  reason: RehearsalFailed
  rehearsed:
  - at: "2027-03-01T12:19:00Z"
    cause: 'after 10m, Ready is False: "it cannot read the data"'
    copy: rehearse-allergic-d7ea4dbdf3c6
    id: 2bb0ef9ecadf
    outcome: UpgradeFailed
    requestedBy: schedule
    spec: 7731f43deed0
    to:
      version: 7.2.10
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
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
  name: redis.deferred
  namespace: deferred
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: deferred
    uid: da312cd207dc
  resourceVersion: "15"
  uid: d17cd45170db
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: deferred
    uid: da312cd207dc
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  deferralEndsAt: "2027-03-05T00:00:00Z"
  groups:
    tenant: deferred
  message: suspended by annotation
  phase: Suspended
  reason: Suspended
  suspendedSince: "2027-03-01T12:00:00Z"
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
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
  name: redis.done
  namespace: done
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: done
    uid: 14bd764daad5
  resourceVersion: "76"
  uid: 11de2bb86fa0
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: done
    uid: 14bd764daad5
  policy: redis
status:
  groups:
    tenant: done
  history:
  - actions:
    - action: Approve
      at: "2027-03-01T12:01:00Z"
      by: ada
      reason: ticket 12
      target: 7.2.10
    backup:
      finishedAt: "2027-03-01T12:15:00Z"
      name: backup-done-9ffe9afe3d08
      namespace: done
      snapshots:
      - id: s1355d72e3ee2
        path: /data/data
      version: 7.2.8
    field:
      path: spec.version
    finishedAt: "2027-03-01T12:20:00Z"
    from:
      version: 7.2.8
    id: d55148072d9b
    justification: fixes CVE-1 (Critical), whose deadline is 2027-03-05T00:00:00Z
    kind: Upgrade
    message: upgraded from 7.2.8 to 7.2.10
    outcome: Succeeded
    phases:
    - at: "2027-03-01T12:14:00Z"
      phase: BackingUp
    - at: "2027-03-01T12:16:00Z"
      phase: Applying
    - at: "2027-03-01T12:18:00Z"
      phase: Verifying
    requestedBy: schedule
    startedAt: "2027-03-01T12:14:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:18:00Z"
  lastBackup:
    finishedAt: "2027-03-01T12:15:00Z"
    name: backup-done-9ffe9afe3d08
    namespace: done
    snapshots:
    - id: s1355d72e3ee2
      path: /data/data
    version: 7.2.8
  lastRehearsal: 08426e8d8849
  lastRestored:
    at: "2027-03-01T12:07:00Z"
    backup: backup-done-190fb57ce42e
  lastSlot: d55148072d9b
  message: '7.4.1 is newer, but is not taken: allow: Patch does not reach it'
  news:
  - at: "2027-03-01T12:20:00Z"
    id: ee6f4379cb89
    kind: Succeeded
    message: upgraded from 7.2.8 to 7.2.10
    reason: MaintenanceSucceeded
    runID: d55148072d9b
    target: 7.2.10
  - at: "2027-03-01T12:14:00Z"
    id: 3c2ebfe76a71
    kind: Started
    message: backing up before the change from 7.2.8 to 7.2.10
    reason: MaintenanceStarted
    target: 7.2.10
  phase: UpToDate
  reason: NewerRuledOut
  rehearsed:
  - at: "2027-03-01T12:12:00Z"
    copy: rehearse-done-d992cde13d73
    id: 08426e8d8849
    outcome: Passed
    requestedBy: schedule
    spec: 7731f43deed0
    to:
      version: 7.2.10
  timeZone: UTC
  version:
    current: 7.2.10
  wave: all
  window: always
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:24:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.rehearsing
  namespace: rehearsing
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: rehearsing
    uid: 06ff6ad03d3b
  resourceVersion: "99"
  uid: f57efccb66be
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: rehearsing
    uid: 06ff6ad03d3b
  policy: redis
status:
  behindSince: "2027-03-01T12:24:00Z"
  groups:
    tenant: rehearsing
  lastBackup:
    finishedAt: "2027-03-01T12:26:00Z"
    name: backup-rehearsing-f81352868ccf
    namespace: rehearsing
    snapshots:
    - id: s68e8320e3566
      path: /data/data
    version: 7.2.8
  lastRehearsal: b4a650db630e
  lastRestored:
    at: "2027-03-01T12:30:00Z"
    backup: backup-rehearsing-f81352868ccf
  message: 7.2.10 is being rehearsed on a copy, rehearsing/rehearse-rehearsing-7f235d23a8cd;
    the instance itself is not changed
  phase: Waiting
  reason: Rehearsing
  rehearsal:
    copy: rehearse-rehearsing-7f235d23a8cd
    copySeen: true
    expires: "2027-03-01T12:59:00Z"
    run:
      backup:
        finishedAt: "2027-03-01T12:26:00Z"
        name: backup-rehearsing-f81352868ccf
        namespace: rehearsing
        snapshots:
        - id: s68e8320e3566
          path: /data/data
        version: 7.2.8
      deadline: "2027-03-01T12:42:00Z"
      evidenceFrom: "2027-03-01T12:30:00Z"
      from:
        version: 7.2.8
      id: b4a650db630e
      kind: Upgrade
      phase: Verifying
      phaseSince: "2027-03-01T12:32:00Z"
      requestedBy: schedule
      startedAt: "2027-03-01T12:26:00Z"
      to:
        version: 7.2.10
      writtenAt: "2027-03-01T12:32:00Z"
    spec: 7731f43deed0
    step: Verifying
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: always
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: allergic
  namespace: allergic
  resourceVersion: "8"
  uid: cb7662a9942f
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
    maintenance.fn.crossplane.io/instance: allergic/allergic
    maintenance.fn.crossplane.io/last-write: 2bb0ef9ecadf/forward
  creationTimestamp: "2027-03-01T12:06:00Z"
  generation: 2
  labels:
    maintenance.fn.crossplane.io/instance-uid: cb7662a9942f
    maintenance.fn.crossplane.io/policy: redis
    maintenance.fn.crossplane.io/rehearsal: redis
    velero.io/exclude-from-backup: "true"
  name: rehearse-allergic-d7ea4dbdf3c6
  namespace: allergic
  ownerReferences:
  - apiVersion: batch/v1
    kind: Job
    name: rehearse-allergic-d7ea4dbdf3c6
    uid: e9fe18255ee7
  resourceVersion: "49"
  uid: ce9802179f6b
spec:
  restoreFrom: sdf05addf89ec
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:08:00Z"
    message: it cannot read the data
    observedGeneration: 2
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:06:00Z"
    observedGeneration: 2
    status: "True"
    type: Synced
  replicas: null
  restoredFrom: sdf05addf89ec
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/suspend: "true"
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: deferred
  namespace: deferred
  resourceVersion: "12"
  uid: da312cd207dc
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
    maintenance.fn.crossplane.io/last-write: d55148072d9b/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: done
  namespace: done
  resourceVersion: "68"
  uid: 14bd764daad5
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
    maintenance.fn.crossplane.io/instance: rehearsing/rehearsing
    maintenance.fn.crossplane.io/last-write: b4a650db630e/forward
  creationTimestamp: "2027-03-01T12:29:00Z"
  generation: 2
  labels:
    maintenance.fn.crossplane.io/instance-uid: 06ff6ad03d3b
    maintenance.fn.crossplane.io/policy: redis
    maintenance.fn.crossplane.io/rehearsal: redis
    velero.io/exclude-from-backup: "true"
  name: rehearse-rehearsing-7f235d23a8cd
  namespace: rehearsing
  ownerReferences:
  - apiVersion: batch/v1
    kind: Job
    name: rehearse-rehearsing-7f235d23a8cd
    uid: 4d26bf541167
  resourceVersion: "98"
  uid: c68a287796f9
spec:
  restoreFrom: s68e8320e3566
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:29:00Z"
    observedGeneration: 2
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:29:00Z"
    observedGeneration: 2
    status: "True"
    type: Synced
  replicas: null
  restoredFrom: s68e8320e3566
  version: 7.2.10
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:24:00Z"
  generation: 1
  name: rehearsing
  namespace: rehearsing
  resourceVersion: "80"
  uid: 06ff6ad03d3b
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:24:00Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:24:00Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: allergic/allergic
  creationTimestamp: "2027-03-01T12:05:00Z"
  generation: 2
  labels:
    maintenance.fn.crossplane.io/instance-uid: cb7662a9942f
    maintenance.fn.crossplane.io/policy: redis
    velero.io/exclude-from-backup: "true"
  name: rehearse-allergic-d7ea4dbdf3c6
  namespace: allergic
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: allergic
    uid: cb7662a9942f
  resourceVersion: "74"
  uid: e9fe18255ee7
spec:
  completions: 0
  parallelism: 0
  template:
    spec:
      automountServiceAccountToken: false
      containers:
      - image: never-pulled:0
        name: timer
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
  ttlSecondsAfterFinished: 87240
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    maintenance.fn.crossplane.io/instance: rehearsing/rehearsing
  creationTimestamp: "2027-03-01T12:28:00Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/instance-uid: 06ff6ad03d3b
    maintenance.fn.crossplane.io/policy: redis
    velero.io/exclude-from-backup: "true"
  name: rehearse-rehearsing-7f235d23a8cd
  namespace: rehearsing
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: rehearsing
    uid: 06ff6ad03d3b
  resourceVersion: "89"
  uid: 4d26bf541167
spec:
  completions: 0
  parallelism: 0
  template:
    spec:
      automountServiceAccountToken: false
      containers:
      - image: never-pulled:0
        name: timer
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
  ttlSecondsAfterFinished: 88260
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: daily
  namespace: allergic
  resourceVersion: "7"
  uid: 8de418ffe447
spec:
  backend:
    s3:
      bucket: allergic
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
  namespace: deferred
  resourceVersion: "10"
  uid: 07fb95a3e097
spec:
  backend:
    s3:
      bucket: deferred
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
  namespace: done
  resourceVersion: "4"
  uid: bdc60e9e8b21
spec:
  backend:
    s3:
      bucket: done
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
---
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  creationTimestamp: "2027-03-01T12:24:00Z"
  generation: 1
  name: daily
  namespace: rehearsing
  resourceVersion: "79"
  uid: 49727773b414
spec:
  backend:
    s3:
      bucket: rehearsing
      endpoint: https://s3.example.org
  backup:
    schedule: '@daily'
