# A record with three upgrades in status.packed.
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
  creationTimestamp: '2027-03-09T12:00:00Z'
  generation: 16
  labels:
    maintenance.fn.crossplane.io/in-flight: 'false'
    maintenance.fn.crossplane.io/policy: redis
  name: redis.cart
  namespace: cart
  ownerReferences:
  - apiVersion: db.example.org/v1
    kind: Redis
    name: cart
    uid: 00a397035118
  resourceVersion: '62'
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
  - lastTransitionTime: '2027-03-25T12:28:00Z'
    message: ''
    observedGeneration: 16
    reason: UpToDate
    status: 'True'
    type: Ready
  - lastTransitionTime: '2027-03-25T12:28:00Z'
    message: ''
    observedGeneration: 16
    reason: UpToDate
    status: 'True'
    type: UpToDate
  history:
  - finishedAt: '2027-03-25T12:28:00Z'
    id: c610685d50ef
    kind: Upgrade
    message: upgraded from 7.2.12 to 7.2.13
    outcome: Succeeded
  lastBackup:
    finishedAt: '2027-03-25T12:23:00Z'
    name: backup-cart-73b73792adcd
    namespace: cart
    snapshots:
    - id: s9443926ee22e
      path: /data/data
    version: 7.2.12
  lastSlot: c610685d50ef
  observedGeneration: 16
  packed: H4sIAAAAAAACA9WWPZObMBCG/wpDbTsgvoS7uyRFilTJpUjmCiEthrFPECTs8dz4v2cF5Gxig7FTXeOP1Up69a4e2Fc7y5Uuqr29/PVq58Je2jx0nZAGInAgtWf2Opcm+lSuKiYAA0qzSoN40BglDonmjjcnwXeXLAlZOs5PTEmr4sVevtpbqFReSEyMFmThEvsws3VxYcQzI2kOG2EGS6YzHFEl8MXfRByv4HcNCrd+3JtRnoGoN0aRLDRgBL+yXK4slRU7EJbOmMYPsBRU25yDlTFlabYG2UR5xuQKZtYuy3lm/d0rT/cLplT9Ag9VlW/ZxmKbTbFTuAtscwGSg1G4AgkV080JfJSWML6uSzMi2Quokpk0m6NRRh6G8F+bMzfBeeQlkRfFhAkuMOPMJ2OGzFV22Wavs1lJVuJhtToWT8W+78UkBCDEWNNZ+UEwzZoP+/CMendVrjXIS4uH3eIl2gXtys1PzHzEE6DBTyUOs8HyH2bHGQ9ludnjlIEJ/tmEH00Jhme06g7P4wbR7gxFrXnRmP+t5hxAgHEbC6TYykTr9lILy1xYq/Xe0oXV3Uk0ocKqFzXaYDNOaUz8BIQDjeTG7150IixuZES6V2BxB2Eh7xgW7w5YhOMQSBIa8ADOYXGHYOlsHoOFMKA+9xOaxPw2WLrF74GlV/4psHQTboClp24Qli7rP2Bx32Ah/8AShX4YRqnvpPEJLKfRibA4sRHpjMNCB1lx3zEr5A5WvNilgR+7cRr7Z6zQIVQ6k0ffK55HeeAI141ufK90i9+DSq/4U1DpJtyASk/dICpd1v2o0DdS3D4pspDQ7LthSn9sro6p9rHuUxqB6x3GhdtzZ/cwu/g6GmuOruE35U0+1lFO6lovl2yQfFWw9Wcp1JimCY3wcLPbPBLy8UPvmObZuYqwn3StlcPNJOzaKrOR3RobA0oFEZEfBMw72nhn91QBU82xv7JcokaGF6Tnfi2/fDqvHdq6An3q1utIu9kJT2gKqR9GSdgT3paoJztpnzZWXVoJpEUFJ0/t247ytviZ4ufDH1HAnHRZDQAA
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
