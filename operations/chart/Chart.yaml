apiVersion: v2
name: function-maintenance
description: Keeps a fleet of Crossplane-managed services up to date, with backups, verification and rollbacks.
type: application
# The release workflow sets the version.
version: 0.0.0
annotations:
  # The oldest Crossplane that is tested. Crossplane itself checks the same constraint in the function's package.
  maintenance.fn.crossplane.io/crossplane-version: ">=v2.1.0-0"
