# Replaces the VACUUM of AppCat's maintenance CronJobs for PostgreSQL on CloudNativePG, with the claims unchanged.
# It does not replace their update of the ImageCatalog. operations/predecessors/appcat-redis shows how to follow revisions.
# After you apply this file, let Crossplane create Jobs:
#   kubectl maintenance role vshn-postgresql-vacuum | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: vshn-postgresql-vacuum
spec:
  operations: {}
  instances:
    apiVersion: vshn.appcat.vshn.io/v1
    kind: VSHNPostgreSQL
    # The claims of StackGres have the same kind.
    where: >-
      instance.spec.?compositionRef.name.orValue('') == 'vshnpostgrescnpg.vshn.appcat.vshn.io' &&
      instance.spec.?parameters.service.vacuumEnabled.orValue(false)
  related:
    - name: switches
      apiVersion: v1
      kind: ConfigMap
      namespace: "'syn-appcat-control'"
      objectName: "'maintenance-config'"
  # AppCat's vacuum is a part of its service maintenance, and stops with it.
  suspendWhen:
    - reason: spec.parameters.instances is 0
      expression: instance.spec.?parameters.instances.orValue(1) == 0
    - reason: pinImageTag is set
      expression: instance.spec.?parameters.maintenance.pinImageTag.orValue('') != ''
    - reason: disableServiceMaint is set in maintenance-config
      expression: >-
        related.?switches.data[?'vshn-postgresqlcnpg.disableServiceMaint'].orValue('') in ['1', 't', 'T', 'true', 'True', 'TRUE']
  schedule:
    # For a claim that has no day or no time yet.
    windows: ["Sun-Thu 21:00-05:00"]
    # The day and the time each fall back on the status. AppCat's slot has no end; this one lasts four hours.
    fromInstance: >-
      [['dayOfWeek', 'timeOfDay'].map(field, [
        instance.spec.?parameters.maintenance[?field].orValue(''),
        instance.?status.schedules.maintenance[?field].orValue('')
      ].filter(value, value != '')[?0].orValue(''))]
      .map(slot, '' in slot ? '' : slot[0] + ' ' + slot[1].split(':').slice(0, 2).join(':') + '+4h')[0]
  tasks:
    - name: vacuum
      every: 7d
      timeout: 3h
      job:
        namespace: instance.status.instanceNamespace
        spec:
          template:
            spec:
              # On OpenShift, leave runAsUser out.
              securityContext: {runAsNonRoot: true, runAsUser: 26, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: vacuum
                  # This client also works with older servers.
                  image: ghcr.io/cloudnative-pg/postgresql:17.10
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: "1", memory: 256Mi}}
                  env:
                    - {name: PGHOST, value: postgresql-rw}
                    - {name: PGUSER, valueFrom: {secretKeyRef: {name: postgresql-superuser, key: username}}}
                    - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: postgresql-superuser, key: password}}}
                  command: [vacuumdb, --all, --analyze]
  # A VACUUM changes no data.
  backup: {none: {}}
  rollout:
    maxConcurrent: 10%
