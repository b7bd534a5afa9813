# The rights that a policy needs are not here: kubectl maintenance init prints them, and binding.yaml binds them.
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
