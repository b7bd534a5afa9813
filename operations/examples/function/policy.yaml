# A Crossplane Function, by its package. Each function has versions of its own, and so needs a policy of its own.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: function
spec:
  operations: {}
  instances:
    apiVersion: pkg.crossplane.io/v1
    kind: Function
    where: instance.spec.package.startsWith('xpkg.crossplane.io/crossplane-contrib/function-patch-and-transform:')
  suspendWhen:
    - reason: its revisions are activated by hand
      expression: instance.spec.?revisionActivationPolicy.orValue('') == 'Manual'
  schedule:
    windows: ["Mon-Thu 09:00-15:00"]
  version:
    fieldPath: spec.package
    running: instance.?status.currentIdentifier.orValue('')
    source:
      oci: {repository: xpkg.crossplane.io/crossplane-contrib/function-patch-and-transform}
    # Before 1.0, a new minor version may break Compositions.
    allow: Patch
    minimumAge: 7d
  verify:
    conditions: [Installed, Healthy]
    stableFor: 5m
