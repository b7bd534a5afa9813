function:
  # Where you pushed the package. A released chart has its own filled in.
  package: ""
  # Names of Secrets in Crossplane's namespace, for a private registry.
  packagePullSecrets: []
  # These are enough for about 5,000 instances in a policy. Keep the first below the second, and raise both together.
  goMemLimit: 400MiB
  memoryLimit: 512Mi

crossplane:
  namespace: crossplane-system
  serviceAccount: crossplane
  # The ClusterRole that has all of Crossplane's rights. It is only read, to find the rights that a policy lacks.
  clusterRole: crossplane

operations:
  # A changed policy gets its Operations at once. This is how often a new right, or Operations from Git, are looked for.
  schedule: "@every 1m"

# These need the Prometheus Operator, and a Grafana that loads dashboards from labelled ConfigMaps.
monitoring:
  enabled: false
  labels: {}

admission:
  # Each entry keeps tenants from editing one version field themselves:
  # - {name: redis, apiGroup: db.example.org, resource: redises, field: spec.version}
  versions: []
  # Refuses an approval, a halt, a resume, a retry or a request in another person's name.
  names: false
  # The users that restore fleets from a backup, and so may write any name.
  restoredBy: []
