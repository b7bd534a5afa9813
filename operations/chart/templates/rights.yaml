# What every policy needs, and the built-in backup backends. There is no right to delete, and none to write a role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-maintenance:crossplane
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
    maintenance.fn.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ .Values.crossplane.clusterRole | quote }}, "function-maintenance:bound"]
    verbs: [get]
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenancepolicies]
    verbs: &read [get, list, watch]
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenancefleets, maintenancerecords, maintenanceoutboxes, maintenanceoperationsets]
    verbs: &create [get, list, watch, create, patch]
  # Crossplane composes the sets. Its RBAC manager would grant this, but may not be deployed.
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenanceoperationsets, maintenanceoperationsets/status, maintenanceoperationsets/finalizers]
    verbs: [get, update, patch]
  - {apiGroups: [k8up.io], resources: [backups, restores], verbs: *create}
  - {apiGroups: [k8up.io], resources: [schedules, snapshots], verbs: *read}
  - {apiGroups: [velero.io], resources: [backups, restores], verbs: *create}
  - {apiGroups: [velero.io], resources: [podvolumebackups], verbs: *read}
  - {apiGroups: [postgresql.cnpg.io], resources: [backups, clusters], verbs: *create}
  - {apiGroups: [stackgres.io], resources: [sgbackups, sgclusters], verbs: *create}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: *create}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: *create}
