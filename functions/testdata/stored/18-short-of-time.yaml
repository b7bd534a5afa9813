# A write takes two seconds. The last tick had time for only one record, and its Operation has the pace.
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
    windows:
    - Sat 02:00-04:00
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
  creationTimestamp: "2027-03-01T12:00:02Z"
  generation: 3
  name: redis
  resourceVersion: "38"
  uid: 859aa01ab7f6
status:
  budget: 5
  conditions:
  - lastTransitionTime: "2027-03-01T12:03:03Z"
    message: ""
    observedGeneration: 3
    reason: ShortOfTime
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 3
    reason: ShortOfTime
    status: "False"
    type: UpToDate
  - lastTransitionTime: "2027-03-01T12:03:03Z"
    message: ShortOfTime
    observedGeneration: 3
    reason: ShortOfTime
    status: "True"
    type: Reconciling
  counts:
    failed: 0
    inFlight: 0
    instances: 5
    suspended: 0
    upToDate: 0
    waiting: 5
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"windows":["Sat
      02:00-04:00"]},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.8"},{"version":"7.2.9"},{"version":"7.2.10"}]}},"backup":{"none":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true}}'
    uid: 9d0d6cd4fec8
  message: an attempt of the tick has run out of time, so the writes of 1 instance
    wait for the next ticks
  news:
  - at: "2027-03-01T12:00:00Z"
    id: 6a59841f50d2
    kind: VersionAvailable
    message: 7.2.10 is available
    target: 7.2.10
  observedGeneration: 3
  reason: ShortOfTime
  reasons:
    WindowClosed: 5
  tally:
    since: "2027-03-01T12:00:00Z"
  targets:
  - target: 7.2.10
    waves:
    - name: all
      pending: db-000/db-000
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
  creationTimestamp: "2027-03-01T12:00:04Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.db-000
  namespace: db-000
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: db-000
    uid: ade5112af989
  resourceVersion: "20"
  uid: 637385f9a5f5
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: db-000
    uid: ade5112af989
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "False"
    type: UpToDate
  message: the window is closed
  nextWindow: "2027-03-06T02:00:00Z"
  notBefore: "2027-03-06T02:00:00Z"
  observedGeneration: 1
  phase: Waiting
  reason: WindowClosed
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: Sat 02:00-04:00
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:06Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.db-001
  namespace: db-001
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: db-001
    uid: be2d3d58176b
  resourceVersion: "21"
  uid: 2c76afda2872
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: db-001
    uid: be2d3d58176b
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "False"
    type: UpToDate
  message: the window is closed
  nextWindow: "2027-03-06T02:00:00Z"
  notBefore: "2027-03-06T02:00:00Z"
  observedGeneration: 1
  phase: Waiting
  reason: WindowClosed
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: Sat 02:00-04:00
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:00:08Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.db-002
  namespace: db-002
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: db-002
    uid: beee7ac91d03
  resourceVersion: "22"
  uid: 1424e96c0a2f
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: db-002
    uid: beee7ac91d03
  policy: redis
status:
  behindSince: "2027-03-01T12:00:00Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:00:00Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "False"
    type: UpToDate
  message: the window is closed
  nextWindow: "2027-03-06T02:00:00Z"
  notBefore: "2027-03-06T02:00:00Z"
  observedGeneration: 1
  phase: Waiting
  reason: WindowClosed
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: Sat 02:00-04:00
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-01T12:07:07Z"
  generation: 1
  labels:
    maintenance.fn.crossplane.io/in-flight: "false"
    maintenance.fn.crossplane.io/policy: redis
  name: redis.new-000
  namespace: new-000
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: new-000
    uid: be3d9d23be66
  resourceVersion: "39"
  uid: 1fd7dbd054ef
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: new-000
    uid: be3d9d23be66
  policy: redis
status:
  behindSince: "2027-03-01T12:07:05Z"
  conditions:
  - lastTransitionTime: "2027-03-01T12:07:05Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:07:05Z"
    message: ""
    observedGeneration: 1
    reason: WindowClosed
    status: "False"
    type: UpToDate
  message: the window is closed
  nextWindow: "2027-03-06T02:00:00Z"
  notBefore: "2027-03-06T02:00:00Z"
  observedGeneration: 1
  phase: Waiting
  reason: WindowClosed
  timeZone: UTC
  version:
    current: 7.2.8
    target: 7.2.10
  wave: all
  window: Sat 02:00-04:00
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: db-000
  namespace: db-000
  resourceVersion: "7"
  uid: ade5112af989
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
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: db-001
  namespace: db-001
  resourceVersion: "12"
  uid: be2d3d58176b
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
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 1
  name: db-002
  namespace: db-002
  resourceVersion: "17"
  uid: beee7ac91d03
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
  creationTimestamp: "2027-03-01T12:01:08Z"
  generation: 1
  name: new-000
  namespace: new-000
  resourceVersion: "28"
  uid: be3d9d23be66
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:01:08Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:01:08Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  creationTimestamp: "2027-03-01T12:01:08Z"
  generation: 1
  name: new-001
  namespace: new-001
  resourceVersion: "33"
  uid: ab9863de03fb
spec:
  replicas: 1
  version: 7.2.8
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:01:08Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-01T12:01:08Z"
    observedGeneration: 1
    status: "True"
    type: Synced
  replicas: 1
  version: 7.2.8
---
apiVersion: ops.crossplane.io/v1alpha1
kind: Operation
metadata:
  creationTimestamp: "2027-03-01T12:01:08Z"
  labels:
    ops.crossplane.io/cronoperation: maintenance-redis.tick
  name: tick-1002
  resourceVersion: "40"
  uid: f385676a76df
status:
  conditions:
  - lastTransitionTime: "2027-03-01T12:07:07Z"
    reason: PipelineSuccess
    status: "True"
    type: Succeeded
  pipeline:
  - output:
      counts:
        failed: 0
        inFlight: 0
        instances: 5
        suspended: 0
        upToDate: 0
        waiting: 5
      deferred: 1
      ledger:
        pace:
          measuredAt: "2027-03-01T12:00:08Z"
          millisPerWrite: 2250
        sent:
        - MaintenanceRecord new-000/redis.new-000
        sentAt: "2027-03-01T12:07:05Z"
      writes: 1
    step: report
