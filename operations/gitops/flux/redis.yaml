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
  # Needs kustomize-controller 1.9. The annotation kustomize.toolkit.fluxcd.io/ssa: Merge does not protect these fields.
  # Flux finds an entry of a list only by its place, as in /spec/containers/1/image. So the entry must have the same place in
  # every instance. Such a rule has not been run against Flux.
  ignore:
    - target: {group: db.example.org, kind: Redis}
      paths:
        - /spec/version
        - /spec/crossplane/compositionRevisionRef
        - /spec/crossplane/compositionUpdatePolicy
        # A restore in place stops the service with this field. If tenants scale through Git, ignore it only while a restore runs.
        - /spec/replicas
        - /metadata/annotations/maintenance.fn.crossplane.io~1last-write
  # These kinds have no Ready condition, so by default even a failed one passes.
  # A paused CronOperation or WatchOperation counts as failed.
  # A fleet is not in Git, so Flux ignores it unless you list it under healthChecks, with wait: false.
  # The Kustomization then is not ready while a run is in flight, and fails while the fleet is Stalled.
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
