# Written by the code of commit 218601d42cd9a37dcd81b79df1467490a6f955de, through generate_test.go.txt. Never edit it.
# kubectl maintenance hotfix redis calledoff/calledoff \
#   --name=fix \
#   --version=7.2.10 \
#   --reason=overflow \
#   --skip=TenantSuspension \
#   --expires=2027-03-04 -o=yaml -f policy.yaml
apiVersion: ops.crossplane.io/v1alpha1
kind: Operation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.request-fix
spec:
  mode: Pipeline
  pipeline:
  - functionRef:
      name: function-maintenance
    input:
      apiVersion: maintenance.fn.crossplane.io/v1alpha1
      kind: Select
      policy: redis
      request:
        expires: "2027-03-04"
        hotfix:
          versions:
          - 7.2.10
        instances:
        - calledoff/calledoff
        name: fix
        reason: overflow
        skip:
        - TenantSuspension
    requirements:
      requiredResources:
      - apiVersion: maintenance.fn.crossplane.io/v1alpha1
        kind: MaintenancePolicy
        name: redis
        requirementName: policy
      - apiVersion: maintenance.fn.crossplane.io/v1alpha1
        kind: MaintenanceFleet
        name: redis
        requirementName: fleet
      - apiVersion: db.example.org/v1
        kind: Redis
        matchLabels:
          maintenance.fn.crossplane.io/probe: none
        namespace: maintenance-probe
        requirementName: may-list-redis.db.example.org
    step: select
  - functionRef:
      name: function-maintenance
    input:
      apiVersion: maintenance.fn.crossplane.io/v1alpha1
      kind: SuspensionCheck
    step: suspension-check
  - functionRef:
      name: function-maintenance
    input:
      apiVersion: maintenance.fn.crossplane.io/v1alpha1
      kind: VersionCheck
    step: version-check
  - functionRef:
      name: function-maintenance
    input:
      apiVersion: maintenance.fn.crossplane.io/v1alpha1
      kind: WindowCheck
    step: window-check
  - functionRef:
      name: function-maintenance
    input:
      apiVersion: maintenance.fn.crossplane.io/v1alpha1
      kind: RolloutGate
    step: rollout-gate
  - functionRef:
      name: function-maintenance
    input:
      apiVersion: maintenance.fn.crossplane.io/v1alpha1
      kind: Report
    step: report
  retryLimit: 6
