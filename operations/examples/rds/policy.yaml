# PostgreSQL on Amazon RDS, through provider-aws. RDS cannot downgrade, so a failure halts and nothing is written back.
# Set applyImmediately: true on each Instance. Without it, RDS keeps the change for its next window, and the run is inconclusive.
# Set autoMinorVersionUpgrade: false too, or RDS also upgrades by itself.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: rds-postgres
spec:
  instances:
    apiVersion: rds.aws.m.upbound.io/v1beta1
    kind: Instance
    # The kind serves every engine. Give each a policy of its own.
    where: instance.spec.forProvider.?engine.orValue('') == 'postgres'
  suspendWhen:
    - reason: applyImmediately is not true, so RDS would put the change off
      expression: "!instance.spec.forProvider.?applyImmediately.orValue(false)"
  schedule:
    windows: ["Sun 03:00-06:00"]
    # The Instance's own window, such as sun:05:00-sun:06:00, replaces the one above.
    fromInstance: instance.spec.forProvider.?maintenanceWindow.orValue('')
    minRemaining: 10m
  version:
    fieldPath: spec.forProvider.engineVersion
    # An Instance that says "16" moves to the highest 16.x.
    parts: 2
    running: instance.?status.atProvider.engineVersionActual.orValue('')
    source:
      # Keep this list in Git. `aws rds describe-db-engine-versions --engine postgres` shows what your region has.
      list: [{version: "15.13"}, {version: "16.9"}, {version: "17.5"}]
    allow: Minor
  onFailure: Halt
  rollout:
    maxConcurrent: 2
    slowStart: true
  verify:
    stableFor: 5m
    timeout: 2h
