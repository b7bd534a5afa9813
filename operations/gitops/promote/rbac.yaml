# What kubectl maintenance promote needs in the cluster that it reads. It needs nothing in the next one.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: maintenance-promote
  namespace: crossplane-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: maintenance-promote
rules:
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenancepolicies, maintenancefleets, maintenancerecords]
    verbs: [list]
  # Only a policy with spec.revision needs this. For --xrd, add compositeresourcedefinitions.
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositionrevisions]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: maintenance-promote
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: maintenance-promote
subjects:
  - kind: ServiceAccount
    name: maintenance-promote
    namespace: crossplane-system
