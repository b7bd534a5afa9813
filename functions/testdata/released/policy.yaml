# Written by the code of commit 218601d42cd9a37dcd81b79df1467490a6f955de, through generate_test.go.txt. Never edit it.
# The policy of the world in objects.yaml.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  creationTimestamp: "2027-03-01T12:00:00Z"
  generation: 2
  name: redis
  resourceVersion: "3"
  uid: 8af021169e0f
spec:
  backup:
    k8up:
      paths: '[''/data/data'']'
      stop:
        fieldPath: spec.replicas
        stopped: instance.status.replicas == 0
        value: 0
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  notifications:
    receivers:
    - format: Slack
      name: chat
    secretRef:
      name: hooks
      namespace: ops
  requests:
    minimumLead: 1d
  rollout:
    maxConcurrent: 100%
  schedule:
    always: true
  suspendWhen:
  - expression: instance.spec.replicas == 0
    reason: scaled to zero
  version:
    fieldPath: spec.version
    source:
      list:
      - version: 7.2.8
      - version: 7.2.10
      - version: 7.4.0
      - version: 7.4.1
