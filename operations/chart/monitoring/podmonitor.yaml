apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: function-maintenance
  namespace: crossplane-system
spec:
  selector:
    matchLabels:
      pkg.crossplane.io/function: function-maintenance
  podMetricsEndpoints:
    - port: metrics
      interval: 1m
