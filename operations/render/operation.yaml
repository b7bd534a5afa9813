# One tick of the policy in resources.yaml.
apiVersion: ops.crossplane.io/v1alpha1
kind: Operation
metadata:
  name: render-redis
spec:
  mode: Pipeline
  pipeline:
    - step: select
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Select, policy: redis}
      requirements:
        requiredResources:
          - {requirementName: policy, apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenancePolicy, name: redis}
          - {requirementName: fleet, apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, name: redis}
    - step: suspension-check
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: SuspensionCheck}
    - step: version-check
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: VersionCheck}
    - step: window-check
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: WindowCheck}
    - step: rollout-gate
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: RolloutGate}
    - step: backup-trigger
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: BackupTrigger}
    - step: revision-bump
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: RevisionBump}
    - step: verify
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Verify}
    - step: rollback
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Rollback}
    - step: restore
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Restore}
    - step: report
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Report}
