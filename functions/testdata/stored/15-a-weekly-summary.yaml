# A receiver that has had one Summary and is owed the next, and a record that says what its exposure is judged by.
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: redis
  resourceVersion: "8"
  uid: 8af021169e0f
spec:
  backup:
    none: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  notifications:
    receivers:
    - format: CloudEvents
      name: bus
      news:
      - Summary
      summary: Mon 09:00
    secretRef:
      name: hooks
      namespace: ops
  onFailure: Halt
  rollout:
    maxConcurrent: 100%
    waves:
    - name: all
  schedule:
    always: true
  verify:
    assumeArrival: true
  version:
    advisories:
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
  generation: 6
  name: redis
  resourceVersion: "23"
  uid: e1fc755d556f
status:
  budget: 1
  conditions:
  - lastTransitionTime: "2027-03-01T12:01:00Z"
    message: ""
    observedGeneration: 6
    reason: InstancesFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 6
    reason: InstancesFailed
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-01T12:19:00Z"
    message: 'InstancesFailed: a person is needed. The rest of this status says why.'
    observedGeneration: 6
    reason: InstancesFailed
    status: "True"
    type: Stalled
  counts:
    failed: 1
    inFlight: 0
    instances: 1
    suspended: 0
    upToDate: 0
    waiting: 0
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"always":true},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.8"},{"version":"7.2.10"},{"version":"7.4.0"},{"version":"7.4.1"}]},"advisories":{"list":[{"id":"CVE-1","severity":"Critical","published":"2027-03-01","fixed":["7.2.10"]}],"fixWithin":{"Critical":"4d"}}},"backup":{"none":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true},"onFailure":"Halt","notifications":{"secretRef":{"namespace":"ops","name":"hooks"},"receivers":[{"name":"bus","format":"CloudEvents","news":["Summary"],"summary":"Mon
      09:00"}]}}'
    uid: 8af021169e0f
  news:
  - at: "2027-03-01T12:20:00Z"
    id: d0d113a4af10
    kind: Halted
    message: '7.2.10 is halted, because it failed on cart/cart. It still runs on 1
      instance. No more instances get it while it is halted. To see how each upgrade
      has ended, run: kubectl maintenance history redis; to send it on to all the
      others, only if the release is not at fault, run: kubectl maintenance rollout
      resume redis 7.2.10'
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
  observedGeneration: 6
  reasons:
    VerificationFailed: 1
  tally:
    days:
    - day: "2027-03-01"
      digest: d6c26c9f2a11
      runs: 1
    since: "2027-03-01T12:00:00Z"
  targets:
  - failures:
    - at: "2027-03-01T12:19:00Z"
      instance: cart/cart
      run: 229fd0c3c47e
      uid: 00a397035118
    halted: '7.2.10 is halted, because it failed on cart/cart. It still runs on 1
      instance. No more instances get it while it is halted. To see how each upgrade
      has ended, run: kubectl maintenance history redis; to send it on to all the
      others, only if the release is not at fault, run: kubectl maintenance rollout
      resume redis 7.2.10'
    running: 1
    target: 7.2.10
    waves:
    - name: all
      pending: cart/cart (VerificationFailed)
  told:
  - VersionAvailable 7.2.10
  - VersionAvailable 7.4.1
  - Halted 7.2.10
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
  generation: 3
  name: redis
  resourceVersion: "25"
  uid: 28a960f7c397
status:
  message: 'receiver bus: it answered 503 Service Unavailable; it will be tried again'
  pending: 1
  queue: 9589ecad2a29
  receivers:
  - delivered: 1
    error: it answered 503 Service Unavailable; it will be tried again
    errors: 1
    failed: 1
    lastSentAt: "2027-03-08T09:00:00Z"
    name: bus
    next: 0
    pending: 1
    retryAt: "2027-03-15T09:00:05Z"
    strikes: 1
    summary:
      dueAt: "2027-03-15T09:00:00Z"
      from: "2027-03-08T08:00:00Z"
      lastDueAt: "2027-03-08T09:00:00Z"
  since: "2027-03-01T12:20:01Z"
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  labels:
    maintenance.fn.crossplane.io/failed: "true"
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.cart
  namespace: cart
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  resourceVersion: "22"
  uid: cd8ce1bbfc7f
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  policy: redis
status:
  blocked:
  - at: "2027-03-01T12:19:00Z"
    reason: VerificationFailed
    target: 7.2.10
  conditions:
  - lastTransitionTime: "2027-03-01T12:02:00Z"
    message: ""
    observedGeneration: 4
    reason: VerificationFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 4
    reason: VerificationFailed
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-01T12:19:00Z"
    message: 'VerificationFailed: a person is needed. The rest of this status says
      why.'
    observedGeneration: 4
    reason: VerificationFailed
    status: "True"
    type: Stalled
  failure:
    at: "2027-03-01T12:19:00Z"
    cause: '7.2.10 failed verification: after 15m, Ready is False. It was not rolled
      back, because spec.onFailure is Halt'
    message: '7.2.10 failed verification: after 15m, Ready is False. It was not rolled
      back, because spec.onFailure is Halt. The platform team must repair the instance.
      To see the details, run: kubectl maintenance explain redis cart/cart'
    reason: VerificationFailed
    recoverable: true
  history:
  - evidence:
      generation: 2
    field:
      path: spec.version
    finishedAt: "2027-03-01T12:19:00Z"
    from:
      version: 7.2.8
    id: 229fd0c3c47e
    justification: fixes CVE-1 (Critical), whose deadline is 2027-03-05T00:00:00Z
    kind: Upgrade
    message: '7.2.10 failed verification: after 15m, Ready is False. It was not rolled
      back, because spec.onFailure is Halt. The platform team must repair the instance.
      To see the details, run: kubectl maintenance explain redis cart/cart'
    outcome: Failed
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    previous: none
    requestedBy: schedule
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:04:00Z"
  judgedBy:
    unverifiedFrom: 7.2.8
    version: 7.2.10
  lastChange:
    evidence:
      generation: 2
    field:
      path: spec.version
    finishedAt: "2027-03-01T12:19:00Z"
    from:
      version: 7.2.8
    id: 229fd0c3c47e
    kind: Upgrade
    outcome: Failed
    requestedBy: schedule
    soakEndsAt: "2027-03-01T12:19:00Z"
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    watchEndsAt: "2027-03-02T12:19:00Z"
    writtenAt: "2027-03-01T12:04:00Z"
  lastSlot: 229fd0c3c47e
  message: '7.2.10 failed verification: after 15m, Ready is False. It was not rolled
    back, because spec.onFailure is Halt. The platform team must repair the instance.
    To see the details, run: kubectl maintenance explain redis cart/cart'
  news:
  - at: "2027-03-01T12:19:00Z"
    id: f2fc07cbb29a
    kind: Failed
    message: '7.2.10 failed verification: after 15m, Ready is False. It was not rolled
      back, because spec.onFailure is Halt. The platform team must repair the instance.
      To see the details, run: kubectl maintenance explain redis cart/cart'
    reason: MaintenanceFailed
    runID: 229fd0c3c47e
    target: 7.2.10
  - at: "2027-03-01T12:04:00Z"
    id: 50d61ff2e82f
    kind: Started
    message: changed from 7.2.8 to 7.2.10; verifying
    reason: MaintenanceStarted
    target: 7.2.10
  observedGeneration: 4
  phase: Failed
  reason: VerificationFailed
  timeZone: UTC
  version:
    current: 7.2.10
  wave: all
  window: always
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: 229fd0c3c47e/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: cart
  namespace: cart
  resourceVersion: "16"
  uid: 00a397035118
spec:
  replicas: 1
  version: 7.2.10
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:03:00Z"
    observedGeneration: 2
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    observedGeneration: 2
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.10
