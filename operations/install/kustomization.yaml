# The rights that a policy needs are not here: kubectl maintenance init prints them, and binding.yaml binds them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  # The files are in the chart, because Helm reads nothing outside it and Flux drops symbolic links.
  - ../chart/install
