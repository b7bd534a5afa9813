# A composite that composes a CloudNativePG Cluster of its own name. Its Composition must:
#   - give the Cluster the image of spec.version, and be Ready only while the Cluster is;
#   - start the Cluster from the backup in spec.restoreFrom, let it archive nowhere then, and report status.restoredFrom.
# After you apply this file, let Crossplane create Jobs and rehearsal copies:
#   kubectl maintenance role databases | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: databases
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
  version:
    fieldPath: spec.version
    running: related.?cluster.status.pgDataImageInfo.image.orValue('')
    source:
      oci: {repository: ghcr.io/cloudnative-pg/postgresql}
    # PostgreSQL's versions have two parts, so its fixes are minor versions.
    allow: Minor
    minimumAge: 7d
  backup:
    cloudNativePG:
      cluster: instance.metadata.name
      method: plugin
      plugin: barman-cloud.cloudnative-pg.io
  # To learn whose data would fail the next major version: kubectl maintenance rehearse databases --version 17 --wait
  rehearsal:
    when: target.version.split('.')[0] != instance.spec.version.split('.')[0]
    copy:
      spec:
        version: ${current.version}
        restoreFrom: {cluster: "${backup.spec.cluster.name}", backupID: "${backup.status.backupId}"}
    restored: resource.?status.restoredFrom.orValue('') == backup.status.backupId
  rollout:
    waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]
  verify:
    composed:
      - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, conditions: [Ready]}
    # A Cluster stays Ready while a pod starts again after a cold snapshot, and takes a new image only after that.
    checks:
      - name: all its pods are ready
        expression: related.?cluster.status.readyInstances.orValue(0) == related.cluster.spec.instances
    # A wait for a supervised switchover, or for the operator's turn, says nothing about the release.
    unknownWhen:
      - name: the operator waits
        expression: related.?cluster.status.phase.orValue('') in ['Waiting for user action', 'Cluster upgrade delayed']
      # A fenced pod keeps its old image. This is no suspension, because a cold snapshot fences a pod too.
      - name: a pod is fenced
        expression: "!(related.?cluster.metadata.annotations[?'cnpg.io/fencedInstances'].orValue('') in ['', '[]'])"
    stableFor: 5m
  hooks:
    # The operator does not replace a pod that never became ready, even when the Cluster's image has gone back.
    - name: replace-stuck-pods
      when: Rollback
      timeout: 5m
      job:
        namespace: "'crossplane-system'"
        spec:
          template:
            spec:
              serviceAccountName: maintenance-databases
              securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: kubectl
                  # Any image with kubectl and a shell will do.
                  image: alpine/kubectl:1.34.2
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: "1", memory: 256Mi}}
                  env:
                    - {name: NAMESPACE, value: "${instance.metadata.namespace}"}
                    - {name: NAME, value: "${instance.metadata.name}"}
                    - {name: IMAGE, value: "ghcr.io/cloudnative-pg/postgresql:${target.version}"}
                  command:
                    - sh
                    - -ec
                    - |
                      kubectl -n "$NAMESPACE" wait "clusters.postgresql.cnpg.io/$NAME" --for "jsonpath={.status.image}=$IMAGE" --timeout 2m
                      pods=`kubectl -n "$NAMESPACE" get pods -l "cnpg.io/cluster=$NAME,cnpg.io/podRole=instance" -o jsonpath='{range .items[*]}{.metadata.name} {.spec.containers[0].image} {.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}'`
                      echo "$pods" | while read -r pod image ready; do
                        [ -z "$pod" ] || [ "$image" = "$IMAGE" ] || [ "$ready" = True ] || kubectl -n "$NAMESPACE" delete pod "$pod" --ignore-not-found --wait=false
                      done
---
# The hook's account. It lives beside Crossplane, so that no tenant can use it, and no tenant's quota can stop it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: maintenance-databases, namespace: crossplane-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: maintenance-databases}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: maintenance-databases}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maintenance-databases}
subjects: [{kind: ServiceAccount, name: maintenance-databases, namespace: crossplane-system}]
