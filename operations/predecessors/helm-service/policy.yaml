# A service whose spec.version is the version of its Helm chart.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: chart-redis
spec:
  instances:
    apiVersion: db.example.org/v1
    kind: Redis
  schedule:
    windows: ["Mon-Thu 22:00-04:00"]
    minRemaining: 30m
  version:
    fieldPath: spec.version
    source:
      helm: {url: https://charts.example.org, chart: redis}
    # Each major version is another API group, with a policy of its own.
    allow: Minor
    minimumAge: 3d
  # This suits a cache. If the data matters, name a backend: a minor release may rewrite it.
  backup: {none: {}}
  rollout:
    waves:
      - {name: test, selector: {matchLabels: {env: test}}, soak: 7d}
      - {name: production}
