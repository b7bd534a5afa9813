# A tick reads the calendars only while the last Operation of this CronOperation has succeeded.
# So a cluster that lacks their CRD or this role keeps working.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-maintenance:calendars
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
    maintenance.fn.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenancecalendars]
    verbs: [get, list, watch]
---
apiVersion: ops.crossplane.io/v1alpha1
kind: CronOperation
metadata:
  name: function-maintenance.calendars
spec:
  schedule: "@every 1m"
  concurrencyPolicy: Forbid
  successfulHistoryLimit: 1
  failedHistoryLimit: 1
  operationTemplate:
    spec:
      mode: Pipeline
      retryLimit: 4
      pipeline:
        - step: check-calendars
          functionRef: {name: function-maintenance}
          input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: CheckCalendars}
          requirements:
            # It matches nothing. Without the CRD or the right it fails at once, and names the cause.
            requiredResources:
              - requirementName: may-list-calendars
                apiVersion: maintenance.fn.crossplane.io/v1alpha1
                kind: MaintenanceCalendar
                matchLabels: {maintenance.fn.crossplane.io/probe: none}
