# What kubectl maintenance diff needs in any cluster. Bind both roles, and add one for your own kinds:
#   - To compare Compositions, it needs get and list for the composites. It needs get for what they compose, for their
#     connection Secrets and for their credentials, and list makes that faster.
#   - For a function's required resources, it needs get or list, as the function asks by name or by labels.
#   - To compare policies, it needs list for each kind that the policy reads or creates, and get for the Secret of its source.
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
