# The base operations/install refers to this one. The chart's templates read the same files.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/maintenance.fn.crossplane.io_maintenancecalendars.yaml
  - crds/maintenance.fn.crossplane.io_maintenancefleets.yaml
  - crds/maintenance.fn.crossplane.io_maintenanceoutboxes.yaml
  - crds/maintenance.fn.crossplane.io_maintenancepolicies.yaml
  - crds/maintenance.fn.crossplane.io_maintenancerecords.yaml
  - runtime.yaml
  - function.yaml
  - rbac.yaml
  - binding.yaml
  - calendars.yaml
