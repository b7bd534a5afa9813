function:
  # Where you pushed the package. A released chart has its own filled in.
  package: ""
  # Names of Secrets in Crossplane's namespace, for a private registry.
  packagePullSecrets: []
  # This is enough for about 5,000 instances in a policy. The request is half of it.
  memoryLimit: 512Mi
  # Left empty, GOMEMLIMIT is 78% of the limit.
  goMemLimit: ""
  # A ConfigMap in Crossplane's namespace, with PEM certificates that the function trusts beside the public roots.
  caBundle:
    configMap: ""
    key: ca.crt
  proxy:
    # The proxies for http:// and https:// addresses, such as http://proxy.example.org:3128.
    http: ""
    https: ""
    # The hosts, domains and address ranges that are reached directly, with commas between them.
    noProxy: .svc,.cluster.local
    # For a proxy with a password: a Secret in Crossplane's namespace with the keys HTTP_PROXY and HTTPS_PROXY.
    secret: ""

crossplane:
  # Our roles are bound to this service account, so they also work without Crossplane's RBAC manager.
  namespace: crossplane-system
  serviceAccount: crossplane
  # Crossplane's own ClusterRole. It is only read, to find the rights that a policy lacks.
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
  # The groups whose members may still edit those fields.
  administrators: ["system:masters", "kubeadm:cluster-admins"]
  # Refuses an approval, a halt, a resume, a retry or a request in another person's name.
  names: false
  # The users that restore fleets from a backup, and so may write any name.
  restoredBy: []
