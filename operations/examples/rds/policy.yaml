# PostgreSQL on Amazon RDS, through provider-aws. RDS cannot downgrade, so a failure halts and nothing is written back.
# Set applyImmediately: true on each Instance. Without it, RDS would keep the change for its own window, so the Instance waits.
# Set autoMinorVersionUpgrade: false too, or RDS also upgrades by itself.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: rds-postgres
spec:
  operations: {}
  instances:
    apiVersion: rds.aws.m.upbound.io/v1beta1
    kind: Instance
    # The kind serves every engine. Give each a policy of its own.
    # A read replica may name its engine only in the status.
    where: instance.spec.forProvider.?engine.or(instance.?status.atProvider.engine).orValue('') == 'postgres'
  # This is no suspendWhen rule, because a source does not wait for a replica that is suspended.
  preflight:
    - name: apply-immediately
      expression: instance.spec.forProvider.?applyImmediately.orValue(false)
  schedule:
    # Do not read maintenanceWindow with fromInstance. AWS picks one for every Instance and the provider copies it into the spec,
    # so this window would never apply. An Instance can have its own in the annotation maintenance.fn.crossplane.io/window.
    windows: ["Sun 03:00-06:00"]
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
    # RDS wants read replicas upgraded before their source. Each group has the ARN of its source as its name.
    # The ARN of a source in the same region is made from the replica's own.
    spread:
      - name: replicas
        by: >-
          instance.?status.atProvider.optMap(db,
          !has(db.arn) ? '' :
          db.?replicateSourceDb.orValue('') == '' ? db.arn :
          db.replicateSourceDb.startsWith('arn:') ? db.replicateSourceDb :
          db.arn.split(':db:')[0] + ':db:' + db.replicateSourceDb).orValue('')
        order: "instance.?status.atProvider.replicateSourceDb.orValue('') == '' ? 1 : 0"
      # A replica that has replicas is a source too. In a chain of three replicas, the first does not wait for the second.
      - name: cascade
        by: >-
          instance.?status.atProvider.optMap(db,
          !has(db.arn) ? '' :
          db.?replicateSourceDb.orValue('') == '' || size(db.?replicas.orValue([])) > 0 ? db.arn :
          db.replicateSourceDb.startsWith('arn:') ? db.replicateSourceDb :
          db.arn.split(':db:')[0] + ':db:' + db.replicateSourceDb).orValue('')
        order: "size(instance.?status.atProvider.replicas.orValue([])) > 0 ? 1 : 0"
  verify:
    stableFor: 5m
    timeout: 2h
