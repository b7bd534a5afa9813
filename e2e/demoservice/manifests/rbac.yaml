# What Crossplane's RBAC manager would grant for the XRDs, and a provider's package for the servers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: demo-service:aggregate-to-crossplane
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - apiGroups: [db.example.org]
    resources:
      - redises
      - redises/status
      - clusterredises
      - clusterredises/status
      - xpostgresqls
      - xpostgresqls/status
      - postgresqls
      - postgresqls/status
    verbs: ["*"]
  - apiGroups: [db.example.org]
    resources: [redises/finalizers, clusterredises/finalizers, xpostgresqls/finalizers, postgresqls/finalizers]
    verbs: [update]
  - apiGroups: [infra.example.org]
    resources: [servers, clusterservers]
    verbs: ["*"]
