# With rbacManager.deploy: false, Crossplane's own ClusterRole collects no other roles. This one collects ours, and no one else's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-maintenance:bound
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        maintenance.fn.crossplane.io/aggregate-to-crossplane: "true"
    # The roles that kubectl maintenance init and role print.
    - matchLabels:
        rbac.crossplane.io/aggregate-to-crossplane: "true"
      matchExpressions:
        - {key: maintenance.fn.crossplane.io/policy, operator: Exists}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: function-maintenance:bound
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "function-maintenance:bound"}
subjects:
  - {kind: ServiceAccount, namespace: crossplane-system, name: crossplane}
