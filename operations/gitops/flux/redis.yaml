# Applies a directory that holds the files of operations/examples/redis and the Redis instances.
# Where instances have Kustomizations of their own, ignore goes there.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: redis
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: platform}
  path: ./services/redis
  interval: 10m
  timeout: 5m
  prune: true
  wait: true
  # With true, Flux deletes an instance whose stale version in Git is refused as invalid, and creates it anew.
  force: false
  # Needs kustomize-controller 1.9.
  ignore:
    - target: {group: db.example.org, kind: Redis}
      paths:
        - /spec/version
        - /spec/crossplane/compositionRevisionRef
        - /spec/crossplane/compositionUpdatePolicy
        - /spec/replicas # A restore in place stops the service with it.
        - /metadata/annotations/maintenance.fn.crossplane.io~1last-write
  # These kinds have no Ready condition, so by default even a failed one passes.
  healthCheckExprs:
    - apiVersion: ops.crossplane.io/v1alpha1
      kind: Operation
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
    - apiVersion: ops.crossplane.io/v1alpha1
      kind: CronOperation
      failed: has(status.conditions) && status.conditions.exists(c, c.type in ['Scheduling', 'Synced'] && c.status == 'False')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Scheduling' && c.status == 'True')
    - apiVersion: ops.crossplane.io/v1alpha1
      kind: WatchOperation
      failed: has(status.conditions) && status.conditions.exists(c, c.type in ['Watching', 'Synced'] && c.status == 'False')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Watching' && c.status == 'True')
