# A record with three upgrades in status.packedHistory.
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-25T12:21:00Z"
  generation: 4
  name: redis
  resourceVersion: "46"
  uid: 8af021169e0f
spec:
  backup:
    k8up: {}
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
      - version: 7.2.13
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata:
  creationTimestamp: "2027-03-09T12:00:00Z"
  generation: 16
  name: redis
  resourceVersion: "63"
  uid: fbe806fc3050
status:
  budget: 1
  conditions:
  - lastTransitionTime: "2027-03-25T12:29:00Z"
    message: ""
    observedGeneration: 16
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-25T12:29:00Z"
    message: ""
    observedGeneration: 16
    reason: UpToDate
    status: "True"
    type: UpToDate
  counts:
    failed: 0
    inFlight: 0
    instances: 1
    suspended: 0
    upToDate: 1
    waiting: 0
  lastValidPolicy:
    spec: '{"instances":{"apiVersion":"db.example.org/v1","kind":"Redis"},"schedule":{"always":true},"version":{"fieldPath":"spec.version","source":{"list":[{"version":"7.2.13"}]}},"backup":{"k8up":{}},"rollout":{"maxConcurrent":"100%","waves":[{"name":"all"}]},"verify":{"assumeArrival":true}}'
    uid: 8af021169e0f
  news:
  - at: "2027-03-25T12:21:00Z"
    id: cd4f77e46d59
    kind: VersionAvailable
    message: 7.2.13 is available
    target: 7.2.13
  observedGeneration: 16
  tally:
    days:
    - day: "2027-03-09"
      digest: 4dbcb5feebab
      runs: 1
    - day: "2027-03-17"
      digest: b411cd41e228
      runs: 1
    - day: "2027-03-25"
      digest: 6ec15e10c76b
      runs: 1
    since: "2027-03-09T12:00:00Z"
  targets:
  - target: 7.2.13
    waves:
    - name: all
      ran: true
      soaked: true
      soakingSince: "2027-03-25T12:28:00Z"
  told:
  - VersionAvailable 7.2.13
  totals:
    phases:
      Applying:
        count: 3
        seconds: 360
        upTo:
          "120": 3
      BackingUp:
        count: 3
        seconds: 360
        upTo:
          "120": 3
      Verifying:
        count: 3
        seconds: 360
        upTo:
          "120": 3
    runs:
      Upgrade/Succeeded: 3
  versions:
  - firstSeen: "2027-03-25T12:21:00Z"
    version: 7.2.13
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata:
  creationTimestamp: "2027-03-09T12:00:00Z"
  generation: 16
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
  resourceVersion: "62"
  uid: 6a775bee9471
spec:
  instance:
    apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  policy: redis
status:
  conditions:
  - lastTransitionTime: "2027-03-25T12:28:00Z"
    message: ""
    observedGeneration: 16
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-03-25T12:28:00Z"
    message: ""
    observedGeneration: 16
    reason: UpToDate
    status: "True"
    type: UpToDate
  history:
  - finishedAt: "2027-03-25T12:28:00Z"
    id: c610685d50ef
    kind: Upgrade
    message: upgraded from 7.2.12 to 7.2.13
    outcome: Succeeded
  lastBackup:
    finishedAt: "2027-03-25T12:23:00Z"
    name: backup-cart-73b73792adcd
    namespace: cart
    snapshots:
    - id: s9443926ee22e
      path: /data/data
    version: 7.2.12
  lastChange:
    backup:
      finishedAt: "2027-03-25T12:23:00Z"
      name: backup-cart-73b73792adcd
      namespace: cart
      snapshots:
      - id: s9443926ee22e
        path: /data/data
      version: 7.2.12
    evidence:
      generation: 4
    field:
      path: spec.version
    finishedAt: "2027-03-25T12:28:00Z"
    from:
      version: 7.2.12
    id: c610685d50ef
    kind: Upgrade
    outcome: Succeeded
    requestedBy: schedule
    soakEndsAt: "2027-03-25T12:28:00Z"
    startedAt: "2027-03-25T12:22:00Z"
    to:
      version: 7.2.13
    verifiedAt: "2027-03-25T12:28:00Z"
    watchEndsAt: "2027-03-26T12:28:00Z"
    writtenAt: "2027-03-25T12:26:00Z"
  lastSlot: c610685d50ef
  news:
  - at: "2027-03-25T12:28:00Z"
    id: 588d2d7455a3
    kind: Succeeded
    message: upgraded from 7.2.12 to 7.2.13
    reason: MaintenanceSucceeded
    runID: c610685d50ef
    target: 7.2.13
  - at: "2027-03-25T12:22:00Z"
    id: b8fef467b6a3
    kind: Started
    message: backing up before the change from 7.2.12 to 7.2.13
    reason: MaintenanceStarted
    target: 7.2.13
  observedGeneration: 16
  packedHistory: H4sIAAAAAAAE/9SVT3PaPBDGv4pnz4LXlg3+c0u+wtv00E4OQlqwBpBdS4bJZPzdO2sJhjQ4hfSUC3hWetarZ/cn/3wFraACuUziZbFQixjXwGCrDUWf2k0nFAID60TnUD04qIDHPJ/F6YwvviW84ryK4x/AYN01e6he4YCd1Y2BCvI5nyccBgaugerdSgoDg7XGnSJZK1wNFdgW5fyUYmDQ4a8erUP1+EKrskbV76gi0ziEiv5qbTaRrZsjqsjVwkWuxshid9ASo1rYyIktmoiishZmgyw61lrW0eldev0yF9b2e3zoOn0Qu0jsds3RAgM8aIVGIlW4QYOdcOPZsoHBSsht39KKEXu0raBtIEXngI0hqMKeGQVnebrK07zkQkkFDE6HPPtEZhht6+s2p5W32RrR2rpxFqpT82yZZWnJl4ickzXByv+UcGL8geF5YHDstHNorvVwGZK3tbDoM4+PUMGjkFttNk8tMBCT7R/Y61nx0La7F202E4JsfNel4DtSC6YVvrrh+WODijEvg6Z3stlT6f/3UiIqJLf3aK3YULT3Q60iGtjIz2jkGv+UAoO2w4NuegsVCFkUJc9WqGIcSx5heRO9EZYkJ1iSv8CS0Mi7a7CMGH1RWNJPwKLimONqVSzkgkb6D1iSKViCzR/BwgUWmcxWxaqU1G1/74ycjD/TsITkfhyZn/cbYQlS3/7L2Z+CJQjugCUofHWTsIRd/wBLcoaFkwkXsOTLbLnM11m8LsczelguozfCEpcES+zdYkCg0jX7dgiKSVZGir4oK/wTrKRlUiyyMinXZfbuw1KQgde+K8Hkj1Ap07SQi1glSU4Q3oFKSO6H8T5UgtQ3/xZUguAOVILCVzeJStj1eVSKMyl0X12QYhqDMDz/DgAA//+5oCkefQkAAA==
  phase: UpToDate
  timeZone: UTC
  version:
    current: 7.2.13
  wave: all
  window: always
---
apiVersion: db.example.org/v1
kind: Redis
metadata:
  annotations:
    maintenance.fn.crossplane.io/last-write: c610685d50ef/forward
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 4
  name: cart
  namespace: cart
  resourceVersion: "57"
  uid: 00a397035118
spec:
  replicas: 1
  version: 7.2.13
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
  version: 7.2.13
