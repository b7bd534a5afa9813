{{- define "function-maintenance.makeOperations" }}
  successfulHistoryLimit: 1
  failedHistoryLimit: 1
  operationTemplate:
    spec:
      mode: Pipeline
      retryLimit: 4
      pipeline:
        - step: make-operations
          functionRef: {name: function-maintenance}
          input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MakeOperations}
          requirements:
            requiredResources:
              - requirementName: crossplane-role
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRole
                name: {{ .Values.crossplane.clusterRole | quote }}
              - requirementName: bound-role
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRole
                name: function-maintenance:bound
{{- end }}
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: maintenanceoperationsets.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  scope: Cluster
  names: {kind: MaintenanceOperationSet, plural: maintenanceoperationsets}
  enforcedCompositionRef: {name: function-maintenance}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          description: The Operations of the MaintenancePolicy of the same name. The function writes it; keep it out of Git.
          properties:
            spec:
              type: object
              properties:
                operations:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: function-maintenance
spec:
  compositeTypeRef: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceOperationSet}
  mode: Pipeline
  pipeline:
    - step: compose-operations
      functionRef: {name: function-maintenance}
      input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: ComposeOperations}
---
apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata:
  name: function-maintenance.policies
spec:
  watch: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenancePolicy}
  concurrencyPolicy: Allow
  {{- template "function-maintenance.makeOperations" . }}
---
apiVersion: ops.crossplane.io/v1alpha1
kind: CronOperation
metadata:
  name: function-maintenance.policies
spec:
  schedule: {{ .Values.operations.schedule | quote }}
  concurrencyPolicy: Forbid
  {{- template "function-maintenance.makeOperations" . }}
