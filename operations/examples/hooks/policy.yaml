# PostgreSQL pairs: the replica goes first, alerts are silenced during a run, and ANALYZE follows each upgrade.
# After you apply this file, let Crossplane create the hooks' Jobs:
#   kubectl maintenance role postgresql-pairs | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: postgresql-pairs
spec:
  operations: {}
  instances:
    apiVersion: db.example.org/v1
    kind: PostgreSQL
    selector:
      matchLabels: {topology: pair}
  schedule:
    windows: ["Tue,Wed 01:00-05:00"]
  version:
    fieldPath: spec.version
    running: instance.?status.version.orValue('')
    allow: Minor
    source:
      list: [{version: "16.13"}, {version: "16.14"}]
  rollout:
    spread:
      - name: pair
        # The namespace keeps apart two tenants who give their pairs the same name.
        by: "has(instance.metadata.labels.pair) ? instance.metadata.namespace + '/' + instance.metadata.labels.pair : ''"
        order: "instance.metadata.?labels[?'role'].orValue('') == 'replica' ? 0 : 1"
  preflight:
    - {name: disk, expression: "instance.?status.diskUsedPercent.orValue(0) < 80"}
  verify:
    stableFor: 5m
  # Each pod meets the restricted Pod Security Standard, and has the requests and limits that a ResourceQuota asks for.
  hooks:
    # The silence ends by itself after two hours, even if the instance is deleted and no Finally hook runs.
    - name: silence
      when: Before
      timeout: 2m
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: amtool
                  image: prom/alertmanager:v0.28.1
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: 200m, memory: 128Mi}}
                  command:
                    - amtool
                    - --alertmanager.url=http://alertmanager.monitoring:9093
                    - silence
                    - add
                    - --duration=2h
                    - --author=maintenance-${run.id}
                    - --comment=${run.kind} to ${target.version}
                    - namespace=${instance.metadata.namespace}
                    - service=${instance.metadata.name}
    # The Secret has the keys that Crossplane's providers give a connection Secret.
    - name: analyze
      when: After
      only: run.kind == 'Upgrade'
      timeout: 30m
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: analyze
                  image: postgres:${target.version}
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: 200m, memory: 128Mi}}
                  command: [vacuumdb, --all, --analyze-only]
                  env:
                    - {name: PGHOST, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}", key: endpoint}}}
                    - {name: PGPORT, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}", key: port}}}
                    - {name: PGUSER, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}", key: username}}}
                    - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}", key: password}}}
    - name: end-silence
      when: Finally
      timeout: 2m
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: amtool
                  image: prom/alertmanager:v0.28.1
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: 200m, memory: 128Mi}}
                  env:
                    - {name: ALERTMANAGER, value: "http://alertmanager.monitoring:9093"}
                    - {name: AUTHOR, value: "maintenance-${run.id}"}
                  command:
                    - sh
                    - -ec
                    - |
                      ids=`amtool --alertmanager.url="$ALERTMANAGER" silence query --quiet --created-by="$AUTHOR"`
                      [ -z "$ids" ] || amtool --alertmanager.url="$ALERTMANAGER" silence expire $ids
