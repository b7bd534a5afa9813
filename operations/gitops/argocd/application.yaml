# Syncs a directory that holds the files of operations/examples/redis and the Redis instances.
# Where instances have Applications of their own, ignoreDifferences and the sync option go there.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: redis
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.org/platform.git
    targetRevision: main
    path: services/redis
  destination:
    name: in-cluster
  ignoreDifferences:
    # By path, because each Operation writes as a new field manager. So managedFieldsManagers cannot work.
    # For a field in a list, such as spec.containers[name=db].image, give this under jqPathExpressions:
    #   .spec.containers[]? | select(.name == "db") | .image
    # Of such expressions, doctor understands only plain paths and a select by one key. They have not been run against Argo CD.
    - group: db.example.org
      kind: Redis
      jsonPointers:
        - /spec/version
        - /spec/crossplane/compositionRevisionRef
        - /spec/crossplane/compositionUpdatePolicy
        # A restore in place stops the service with this field. If tenants scale through Git, ignore it only while a restore runs.
        - /spec/replicas
        - /metadata/annotations/maintenance.fn.crossplane.io~1last-write
  syncPolicy:
    automated: {selfHeal: true}
    syncOptions:
      # Without it the fields are left out of the diff, but each sync still writes Git's values.
      - RespectIgnoreDifferences=true
