# Releases of provider-helm that install one chart.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: valkey-chart
spec:
  operations: {}
  instances:
    apiVersion: helm.m.crossplane.io/v1beta1
    kind: Release
    # Each chart has versions of its own. A Release that a Composition makes is maintained through its composite.
    where: instance.spec.forProvider.chart.?name.orValue('') == 'valkey' && !has(instance.metadata.ownerReferences)
  schedule:
    windows: ["Mon-Thu 22:00-04:00"]
    minRemaining: 30m
  version:
    fieldPath: spec.forProvider.chart.version
    running: instance.?status.atProvider.version.orValue('')
    source:
      # For a chart in a registry: oci: {repository: registry.example.org/charts/valkey, chart: true}
      helm: {url: "https://charts.example.org", chart: valkey}
    allow: Minor
    minimumAge: 7d
  # A minor release may rewrite the data. Where a namespace has claims of other services too, set velero.claims.
  backup:
    velero: {namespace: "instance.spec.forProvider.?namespace.orValue(instance.metadata.namespace)"}
  rollout:
    maxConcurrent: 10%
    slowStart: true
  verify:
    # Set spec.forProvider.wait on each Release, or Helm says deployed before the pods are ready.
    checks:
      - {name: deployed, expression: "instance.status.atProvider.state == 'deployed'"}
    stableFor: 2m
