# A tenant has asked for an upgrade, a setting and a task on Saturday.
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
  version:
    fieldPath: spec.version
    running: instance.status.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.10
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: redis
  resourceVersion: "17"
  uid: 7625cb791a04
status:
  budget: 1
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
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"windows":["Tue
      22:00-02:00"]},"version":{"fieldPath":"spec.version","running":"instance.status.version","source":{"list":[{"version":"7.2.8"},{"version":"7.2.10"}]}},"settings":[{"name":"memory","desired":"instance.spec.memory","fieldPath":"spec.applied.memory","running":"instance.status.memory"}],"tasks":[{"name":"vacuum","every":"7d","job":{"spec":{"template":{"spec":{"containers":[{"image":"psql","name":"vacuum"}]}}}}}]}'
    uid: 9d0d6cd4fec8
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  observedGeneration: 2
  reasons:
    Scheduled: 1
  tally:
    since: "2027-03-01T12:00:00Z"
  told:
  - VersionAvailable 7.2.10
  versions:
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.10
  - firstSeen: "2027-03-01T12:00:00Z"
    version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    request.maintenance.fn.crossplane.io/redis: "2027-03-06T09:00:00Z"
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  name: cart
  namespace: cart
  resourceVersion: "16"
  uid: 00a397035118
spec:
  applied:
    memory: 1Gi
  clients: 100
  disk: 10Gi
  memory: 2Gi
  replicas: 1
  version: 7.2.8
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
  memory: 1Gi
  replicas: 1
  version: 7.2.8
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.cart
  namespace: cart
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  resourceVersion: "18"
  uid: 3ff5f108669f
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 2
    reason: Scheduled
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 2
    reason: Scheduled
    status: "False"
    type: UpToDate
  dueRequest:
    answers:
    - notBefore: "2027-03-06T09:00:00Z"
      run: the upgrade to 7.2.10
    - notBefore: "2027-03-06T09:00:00Z"
      run: the change to memory=2Gi
    - notBefore: "2027-03-06T09:00:00Z"
      run: the task vacuum
    at: "2027-03-06T09:00:00Z"
    state: Scheduled
    time: "2027-03-06T09:00:00Z"
    upgrades:
    - version: 7.2.10
    upkeep:
    - settings
    - task/vacuum
  message: 'the upgrade to 7.2.10 is scheduled on request for 2027-03-06T09:00:00Z;
    pending: memory from 1Gi to 2Gi'
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 98cd9731b948
    kind: Upcoming
    message: 'This is pending: memory from 1Gi to 2Gi. It will be applied in the window,
      at 2027-03-02T22:00:00Z at the earliest'
    reason: MaintenancePending
  notBefore: "2027-03-06T09:00:00Z"
  observedGeneration: 2
  pending:
  - from: 1Gi
    name: memory
    notBefore: "2027-03-06T09:00:00Z"
    since: "2027-03-01T12:00:00Z"
    to: 2Gi
  phase: Waiting
  reason: Scheduled
  tasks:
  - dueSince: "2027-03-01T12:00:00Z"
    name: vacuum
    notBefore: "2027-03-06T09:00:00Z"
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  window: Tue 22:00-02:00
