# A tenant's memory and shared_buffers reach CloudNativePG only in a window, and each database gets a weekly VACUUM.
# The composite composes a Cluster of its own name, and is Ready only while the Cluster is. Its Composition must:
#   - give the Cluster spec.applied.memory as request and limit, and spec.applied.sharedBuffers as shared_buffers, such as 128MB;
#   - fall back on spec.memory and spec.sharedBuffers while those are not set.
# To follow versions too, add related, settings, tasks, the smoke test and the hook to operations/examples/cloudnativepg-composite.
# After you apply this file, let Crossplane create Jobs:
#   kubectl maintenance role database-settings | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: database-settings
spec:
  operations: {}
  instances:
    apiVersion: platform.example.org/v1
    kind: Database
  related:
    - {name: cluster, apiVersion: postgresql.cnpg.io/v1, kind: Cluster, objectName: instance.metadata.name}
  suspendWhen:
    # Such a Cluster has no pods, and still says that it is Ready.
    - reason: hibernated
      expression: related.?cluster.metadata.annotations[?'cnpg.io/hibernation'].orValue('') == 'on'
  schedule:
    windows: ["Tue,Wed 01:00-05:00"]
    minRemaining: 1h
  # A Cluster's status has neither value. Its spec counts once it is Ready for that very generation, which is after its pods were replaced.
  settings:
    - name: memory
      desired: instance.spec.memory
      fieldPath: spec.applied.memory
      running: >-
        related.cluster.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
          c.observedGeneration == related.cluster.metadata.generation) ? related.cluster.spec.resources.limits.memory : 'unknown'
    # PostgreSQL ignores an invalid value until its next start, and the Cluster stays Ready. So the smoke test asks the server.
    - name: shared-buffers
      desired: instance.spec.sharedBuffers
      fieldPath: spec.applied.sharedBuffers
      running: >-
        related.cluster.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
          c.observedGeneration == related.cluster.metadata.generation) ? related.cluster.spec.postgresql.parameters.shared_buffers : 'unknown'
  tasks:
    # It logs in as the owner of the application's database, who may vacuum all tables in it.
    - name: vacuum
      every: 7d
      timeout: 2h
      job:
        spec:
          template:
            spec:
              securityContext: &pod {runAsNonRoot: true, runAsUser: 26, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: vacuum
                  image: ghcr.io/cloudnative-pg/postgresql:${instance.spec.version}
                  securityContext: &container {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  resources: &resources {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: "1", memory: 256Mi}}
                  env:
                    - &host {name: PGHOST, value: "${instance.metadata.name}-rw"}
                    - &database {name: PGDATABASE, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}-app", key: dbname}}}
                    - &user {name: PGUSER, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}-app", key: username}}}
                    - &password {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: "${instance.metadata.name}-app", key: password}}}
                  command: [vacuumdb, --analyze]
  backup:
    cloudNativePG:
      cluster: instance.metadata.name
      method: plugin
      plugin: barman-cloud.cloudnative-pg.io
  verify:
    composed:
      - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, conditions: [Ready]}
    checks:
      - name: all its pods are ready
        expression: related.?cluster.status.readyInstances.orValue(0) == related.cluster.spec.instances
    # A wait for a supervised switchover, or for the operator's turn, says nothing about a value.
    unknownWhen:
      - name: the operator waits
        expression: related.?cluster.status.phase.orValue('') in ['Waiting for user action', 'Cluster upgrade delayed']
      - name: a pod is fenced
        expression: "!(related.?cluster.metadata.annotations[?'cnpg.io/fencedInstances'].orValue('') in ['', '[]'])"
    smokeTest:
      spec:
        # The command tries again by itself. More pods would only put the rollback off.
        backoffLimit: 0
        template:
          spec:
            securityContext: *pod
            containers:
              - name: shared-buffers
                image: ghcr.io/cloudnative-pg/postgresql:${instance.spec.version}
                securityContext: *container
                resources: *resources
                env:
                  - *host
                  - *database
                  - *user
                  - *password
                  - {name: PGCONNECT_TIMEOUT, value: "3"}
                  - {name: WANTED, value: "${instance.spec.?applied.sharedBuffers.orValue(instance.spec.sharedBuffers)}"}
                # The restart may be still to come. The server rounds to whole blocks.
                command:
                  - sh
                  - -ec
                  - |
                    query="select abs(pg_size_bytes(current_setting('shared_buffers')) - pg_size_bytes(:'wanted')) < 8192"
                    for try in `seq 60`; do
                      [ "`echo "$query" | psql -At -v wanted="$WANTED"`" != t ] || exit 0
                      sleep 2
                    done
                    echo "The server does not run with shared_buffers=$WANTED."
                    exit 1
    stableFor: 5m
  hooks:
    # The operator does not replace a pod that never became ready, even when the Cluster's memory has gone back.
    - name: replace-stuck-pods
      when: Rollback
      timeout: 5m
      job:
        namespace: "'crossplane-system'"
        spec:
          template:
            spec:
              serviceAccountName: maintenance-database-settings
              securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: kubectl
                  # Any image with kubectl and a shell will do.
                  image: alpine/kubectl:1.34.2
                  securityContext: *container
                  resources: *resources
                  env:
                    - {name: NAMESPACE, value: "${instance.metadata.namespace}"}
                    - {name: NAME, value: "${instance.metadata.name}"}
                    - {name: BUFFERS, value: "${instance.spec.applied.sharedBuffers}"}
                    - {name: MEMORY, value: "${instance.spec.applied.memory}"}
                  command:
                    - sh
                    - -ec
                    - |
                      await() { kubectl -n "$NAMESPACE" wait "clusters.postgresql.cnpg.io/$NAME" --for "jsonpath={$1}=$2" --timeout 1m; }
                      await .spec.postgresql.parameters.shared_buffers "$BUFFERS"
                      # The Cluster may spell the same amount in another unit.
                      await .spec.resources.limits.memory "$MEMORY" || true
                      pods=`kubectl -n "$NAMESPACE" get pods -l "cnpg.io/cluster=$NAME,cnpg.io/podRole=instance" -o jsonpath='{range .items[*]}{.metadata.name} {.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}'`
                      echo "$pods" | while read -r pod ready; do
                        [ -z "$pod" ] || [ "$ready" = True ] || kubectl -n "$NAMESPACE" delete pod "$pod" --ignore-not-found --wait=false
                      done
---
# The hook's account. It lives beside Crossplane, so that no tenant can use it, and no tenant's quota can stop it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: maintenance-database-settings, namespace: crossplane-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: maintenance-database-settings}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: maintenance-database-settings}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maintenance-database-settings}
subjects: [{kind: ServiceAccount, name: maintenance-database-settings, namespace: crossplane-system}]
