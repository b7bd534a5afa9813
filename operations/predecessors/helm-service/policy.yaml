# A service whose spec.version is the version of its Helm chart.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: chart-redis
spec:
  operations: {}
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  schedule:
    windows: ["Mon-Thu 22:00-04:00"]
    minRemaining: 30m
  version:
    fieldPath: spec.version
    # Have the Composition copy this from the Release's status.atProvider.version.
    running: instance.?status.version.orValue('')
    source:
      helm: {url: https://charts.example.org, chart: redis}
    # Each major version is another API group, with a policy of its own.
    allow: Minor
    minimumAge: 3d
  # A minor release may rewrite the data.
  backup:
    k8up:
      namespace: instance.status.instanceNamespace
      paths: "['/data/data']"
      stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.?replicas.orValue(1) == 0"}
  rollout:
    waves:
      - {name: test, selector: {matchLabels: {env: test}}, soak: 7d}
      - {name: production}
