# The base operations/monitoring refers to this one. The chart's templates read the same files.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crossplane-system
resources:
  - podmonitor.yaml
  - alerts.yaml
configMapGenerator:
  - name: function-maintenance-dashboard
    files: [maintenance.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
