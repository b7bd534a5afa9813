# For the Prometheus Operator, and for a Grafana that loads dashboards from labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  # The files are in the chart, because Helm reads nothing outside it and Flux drops symbolic links.
  - ../chart/monitoring
