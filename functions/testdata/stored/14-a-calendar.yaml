# A calendar, a run in one of its groups, and an instance of another policy that waits for it.
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceCalendar
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: company
  resourceVersion: "12"
  uid: 387415ce75d1
spec:
  freezes:
  - from: "2027-12-18"
    name: year-end
    until: "2028-01-03"
  rest: 14d
  spread:
  - by: instance.metadata.namespace
    name: tenant
    order:
    - postgres
    - redis
  timeZone: Europe/Zurich
---
apiVersion: ops.crossplane.io/v1alpha1
kind: Operation
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  labels:
    ops.crossplane.io/cronoperation: function-maintenance.calendars
  name: function-maintenance.calendars-20270301120000
  resourceVersion: "11"
  uid: af3024633470
status:
  conditions:
  - status: "True"
    type: Succeeded
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: postgres
  resourceVersion: "3"
  uid: 18c28d9e1e96
spec:
  backup:
    none: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Postgres
  rollout:
    maxConcurrent: 100%
    waves:
    - name: all
  schedule:
    always: true
  verify:
    assumeArrival: true
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.9
      - version: 7.2.10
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
  backup:
    none: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  rollout:
    maxConcurrent: 100%
    waves:
    - name: all
  schedule:
    always: true
  verify:
    assumeArrival: true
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
  generation: 4
  name: postgres
  resourceVersion: "25"
  uid: 16dc04b16102
status:
  budget: 1
  calendars:
    digest: 2dbfeb94f7a9
    due:
    - groups: 8788432ec5c8
      since: "2027-03-01T12:00:00Z"
    names:
    - company
    read: true
    renewedAt: "2027-03-01T12:00:00Z"
    sharesGroups: true
  conditions:
  - lastTransitionTime: "2027-03-01T12:01:00Z"
    message: ""
    observedGeneration: 4
    reason: RunsInFlight
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 4
    reason: RunsInFlight
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-01T12:01:00Z"
    message: RunsInFlight
    observedGeneration: 4
    reason: RunsInFlight
    status: "True"
    type: Reconciling
  counts:
    failed: 0
    inFlight: 1
    instances: 1
    suspended: 0
    upToDate: 0
    waiting: 0
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Postgres"},"schedule":{"always":true},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.8"},{"version":"7.2.9"},{"version":"7.2.10"}]}},"backup":{"none":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true}}'
    uid: 18c28d9e1e96
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 3a675417298f
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  observedGeneration: 4
  slots:
  - from:
      version: 7.2.8
    id: bea54c72f860
    instance: shop/shop
    kind: Upgrade
    requestedBy: schedule
    sharedGroups:
    - company/tenant/shop
    to:
      version: 7.2.10
    uid: bc4f597b5e7e
  tally:
    since: "2027-03-01T12:00:00Z"
  told:
  - VersionAvailable 7.2.10
  versions:
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.10
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.9
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.8
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: redis
  resourceVersion: "17"
  uid: 4173b681f929
status:
  budget: 1
  calendars:
    digest: 40f321ed19b5
    names:
    - company
    read: true
    sharesGroups: true
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 2
    reason: Waiting
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 2
    reason: Waiting
    status: "False"
    type: UpToDate
  counts:
    failed: 0
    inFlight: 0
    instances: 1
    suspended: 0
    upToDate: 0
    waiting: 1
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"always":true},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.8"},{"version":"7.2.9"},{"version":"7.2.10"}]}},"backup":{"none":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true}}'
    uid: 9d0d6cd4fec8
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  observedGeneration: 2
  reasons:
    EarlierInGroup: 1
  tally:
    since: "2027-03-01T12:00:00Z"
  targets:
  - target: 7.2.10
    waves:
    - name: all
      pending: shop/shop
  - target: 7.2.8
    waves:
    - name: all
      ran: true
      soaked: true
      soakingSince: "2027-03-01T12:00:00Z"
  told:
  - VersionAvailable 7.2.10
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
  generation: 3
  labels:
    maintenance.fn.crossplane.io/in-flight: "true"
    maintenance.fn.crossplane.io/policy: postgres
  name: postgres.shop
  namespace: shop
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Postgres
    name: shop
    uid: bc4f597b5e7e
  resourceVersion: "26"
  uid: 1b463dc94749
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Postgres
    name: shop
    uid: bc4f597b5e7e
  policy: postgres
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:02:00Z"
    message: ""
    observedGeneration: 3
    reason: Verifying
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 3
    reason: Verifying
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-01T12:02:00Z"
    message: Verifying
    observedGeneration: 3
    reason: Verifying
    status: "True"
    type: Reconciling
  lastSlot: bea54c72f860
  message: 'verifying 7.2.10: healthy; it must stay so for 2m'
  news:
  - at: "2027-03-01T12:04:00Z"
    id: 0a0209c035db
    kind: Started
    message: changed from 7.2.8 to 7.2.10; verifying
    reason: MaintenanceStarted
    target: 7.2.10
  observedGeneration: 3
  phase: Verifying
  run:
    deadline: "2027-03-01T12:19:00Z"
    evidence:
      conditionsDatedAt: "2027-03-01T12:00:00Z"
    evidenceFrom: "2027-03-01T12:02:00Z"
    field:
      path: spec.version
    from:
      version: 7.2.8
    healthySince: "2027-03-01T12:04:00Z"
    id: bea54c72f860
    kind: Upgrade
    phase: Verifying
    phaseSince: "2027-03-01T12:04:00Z"
    phases:
    - at: "2027-03-01T12:02:00Z"
      phase: Applying
    - at: "2027-03-01T12:04:00Z"
      phase: Verifying
    requestedBy: schedule
    sharedGroups:
    - company/tenant/shop
    startedAt: "2027-03-01T12:02:00Z"
    to:
      version: 7.2.10
    writtenAt: "2027-03-01T12:04:00Z"
  timeZone: UTC
  version:
    current: 7.2.10
    target: 7.2.10
  wave: all
  window: always
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.shop
  namespace: shop
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: shop
    uid: "9929891969e4"
  resourceVersion: "18"
  uid: e80f6ff09d04
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: shop
    uid: "9929891969e4"
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 2
    reason: EarlierInGroup
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 2
    reason: EarlierInGroup
    status: "False"
    type: UpToDate
  message: policy postgres comes first in tenant "shop" of calendar company, and has
    something due in this window
  observedGeneration: 2
  phase: Waiting
  reason: EarlierInGroup
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: always
  yieldedAt: "2027-03-01T12:01:00Z"
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: shop
  namespace: shop
  resourceVersion: "8"
  uid: "9929891969e4"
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
kind: Postgres
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: bea54c72f860/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: shop
  namespace: shop
  resourceVersion: "23"
  uid: bc4f597b5e7e
spec:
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
  replicas: null
  version: 7.2.10
