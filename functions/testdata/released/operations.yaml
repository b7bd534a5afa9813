# Written by the code of commit 218601d42cd9a37dcd81b79df1467490a6f955de, through generate_test.go.txt. Never edit it.
# kubectl maintenance init -f policy.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
    rbac.crossplane.io/aggregate-to-crossplane: "true"
  name: function-maintenance:policy:redis
rules:
- apiGroups:
  - maintenance.fn.crossplane.io
  resources:
  - maintenancepolicies
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - maintenance.fn.crossplane.io
  resources:
  - maintenancefleets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
- apiGroups:
  - maintenance.fn.crossplane.io
  resources:
  - maintenancerecords
  verbs:
  - get
  - list
  - watch
  - create
  - patch
- apiGroups:
  - db.example.org
  resources:
  - redises
  - redis
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - k8up.io
  resources:
  - backups
  verbs:
  - get
  - list
  - watch
  - create
  - patch
- apiGroups:
  - k8up.io
  resources:
  - schedules
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8up.io
  resources:
  - snapshots
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8up.io
  resources:
  - restores
  verbs:
  - get
  - list
  - watch
  - create
  - patch
- apiGroups:
  - maintenance.fn.crossplane.io
  resources:
  - maintenanceoutboxes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
---
apiVersion: ops.crossplane.io/v1alpha1
kind: CronOperation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.tick
spec:
  concurrencyPolicy: Forbid
  failedHistoryLimit: 1
  operationTemplate:
    spec:
      mode: Pipeline
      pipeline:
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Select
          policy: redis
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
          - apiVersion: maintenance.fn.crossplane.io/v1alpha1
            kind: MaintenancePolicy
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-maintenancepolicy.maintenance.fn.crossplane.io
          - apiVersion: maintenance.fn.crossplane.io/v1alpha1
            kind: MaintenanceRecord
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-maintenancerecord.maintenance.fn.crossplane.io
          - apiVersion: db.example.org/v1
            kind: Redis
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-redis.db.example.org
          - apiVersion: k8up.io/v1
            kind: Backup
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-backup.k8up.io
          - apiVersion: k8up.io/v1
            kind: Schedule
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-schedule.k8up.io
          - apiVersion: k8up.io/v1
            kind: Snapshot
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-snapshot.k8up.io
          - apiVersion: ops.crossplane.io/v1alpha1
            kind: Operation
            matchLabels:
              ops.crossplane.io/cronoperation: maintenance-redis.tick
            requirementName: operations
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
          kind: BackupTrigger
        step: backup-trigger
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: RevisionBump
        step: revision-bump
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Verify
        step: verify
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Rollback
        step: rollback
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Restore
        step: restore
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Report
        step: report
      retryLimit: 4
  schedule: '* * * * *'
  successfulHistoryLimit: 1
---
apiVersion: ops.crossplane.io/v1alpha1
kind: CronOperation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.notify
spec:
  concurrencyPolicy: Forbid
  failedHistoryLimit: 1
  operationTemplate:
    spec:
      mode: Pipeline
      pipeline:
      - credentials:
        - name: receivers
          secretRef:
            name: hooks
            namespace: ops
          source: Secret
        functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Notify
          policy: redis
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
          - apiVersion: maintenance.fn.crossplane.io/v1alpha1
            kind: MaintenanceOutbox
            name: redis
            requirementName: outbox
          - apiVersion: maintenance.fn.crossplane.io/v1alpha1
            kind: MaintenanceRecord
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-maintenancerecord.maintenance.fn.crossplane.io
          - apiVersion: db.example.org/v1
            kind: Redis
            matchLabels:
              maintenance.fn.crossplane.io/probe: none
            namespace: maintenance-probe
            requirementName: may-list-redis.db.example.org
        step: notify
      retryLimit: 1
  schedule: '* * * * *'
  successfulHistoryLimit: 1
---
apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.instances
spec:
  concurrencyPolicy: Allow
  failedHistoryLimit: 3
  operationTemplate:
    spec:
      mode: Pipeline
      pipeline:
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Select
          policy: redis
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
          kind: BackupTrigger
        step: backup-trigger
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: RevisionBump
        step: revision-bump
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Verify
        step: verify
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Rollback
        step: rollback
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Restore
        step: restore
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Report
        step: report
      retryLimit: 4
  successfulHistoryLimit: 1
  watch:
    apiVersion: db.example.org/v1
    kind: Redis
---
apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.records
spec:
  concurrencyPolicy: Allow
  failedHistoryLimit: 3
  operationTemplate:
    spec:
      mode: Pipeline
      pipeline:
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Select
          policy: redis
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
          kind: BackupTrigger
        step: backup-trigger
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: RevisionBump
        step: revision-bump
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Verify
        step: verify
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Rollback
        step: rollback
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Restore
        step: restore
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Report
        step: report
      retryLimit: 4
  successfulHistoryLimit: 1
  watch:
    apiVersion: maintenance.fn.crossplane.io/v1alpha1
    kind: MaintenanceRecord
    matchLabels:
      maintenance.fn.crossplane.io/in-flight: "true"
      maintenance.fn.crossplane.io/policy: redis
---
apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.backups
spec:
  concurrencyPolicy: Allow
  failedHistoryLimit: 3
  operationTemplate:
    spec:
      mode: Pipeline
      pipeline:
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Select
          policy: redis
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
          kind: BackupTrigger
        step: backup-trigger
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: RevisionBump
        step: revision-bump
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Verify
        step: verify
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Rollback
        step: rollback
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Restore
        step: restore
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Report
        step: report
      retryLimit: 4
  successfulHistoryLimit: 1
  watch:
    apiVersion: k8up.io/v1
    kind: Backup
    matchLabels:
      maintenance.fn.crossplane.io/policy: redis
---
apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata:
  labels:
    maintenance.fn.crossplane.io/policy: redis
  name: maintenance-redis.restores
spec:
  concurrencyPolicy: Allow
  failedHistoryLimit: 3
  operationTemplate:
    spec:
      mode: Pipeline
      pipeline:
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Select
          policy: redis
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
          kind: BackupTrigger
        step: backup-trigger
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: RevisionBump
        step: revision-bump
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Verify
        step: verify
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Rollback
        step: rollback
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Restore
        step: restore
      - functionRef:
          name: function-maintenance
        input:
          apiVersion: maintenance.fn.crossplane.io/v1alpha1
          kind: Report
        step: report
      retryLimit: 4
  successfulHistoryLimit: 1
  watch:
    apiVersion: k8up.io/v1
    kind: Restore
    matchLabels:
      maintenance.fn.crossplane.io/policy: redis
