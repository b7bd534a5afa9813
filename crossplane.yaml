apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-maintenance
  annotations:
    meta.crossplane.io/maintainer: The function-maintenance authors
    meta.crossplane.io/source: github.com/function-maintenance/function-maintenance
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Operation functions that keep a fleet of Crossplane-managed services up to date.
    meta.crossplane.io/readme: |
      Backs up, upgrades and verifies composite resources within their maintenance windows.
      Crossplane must run with --enable-operations.
spec:
  capabilities:
    - operation
    # One Composition, that of the Helm chart, makes the policies' Operations.
    - composition
  crossplane:
    # The oldest that is tested. Without -0, a build such as v2.2.0-up.1 would not match.
    version: ">=v2.1.0-0"
