# What kubectl maintenance diff needs in any cluster. Add a role that reads your composites and all that they compose.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: maintenance-diff
rules:
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositeresourcedefinitions, compositions, compositionrevisions, environmentconfigs]
    verbs: [get, list]
  - apiGroups: [pkg.crossplane.io]
    resources: [functions, functionrevisions]
    verbs: [get, list]
  - apiGroups: [maintenance.fn.crossplane.io]
    resources: [maintenancepolicies, maintenancecalendars, maintenancefleets, maintenancerecords]
    verbs: [get, list]
---
# Only a comparison of Compositions needs this. With the certificate, its holder can call any function as Crossplane does.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: maintenance-diff
  namespace: crossplane-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [crossplane-tls-client]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
