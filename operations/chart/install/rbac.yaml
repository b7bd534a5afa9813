# Read-only even for admins of a namespace, because a record holds the values that a rollback writes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-maintenance:view-records
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenancerecords]
    verbs: [get, list, watch]
