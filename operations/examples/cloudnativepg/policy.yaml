# CloudNativePG's Clusters, backed up by its Barman plugin. After you apply this file, let Crossplane create the hook's Job:
#   kubectl maintenance role cloudnativepg | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: cloudnativepg
spec:
  operations: {}
  instances:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    # A composite would undo a change of its Cluster. operations/examples/cloudnativepg-composite is for those.
    selector:
      matchExpressions: [{key: crossplane.io/composite, operator: DoesNotExist}]
    where: instance.spec.?imageName.orValue('').startsWith('ghcr.io/cloudnative-pg/postgresql:')
  suspendWhen:
    # Such a Cluster has no pods, and still says that it is Ready.
    - reason: hibernated
      expression: instance.metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on'
    - reason: a restored copy that has no backups of its own yet
      expression: instance.metadata.?labels[?'maintenance.fn.crossplane.io/policy'].hasValue() && !has(instance.spec.plugins) && !has(instance.spec.backup)
  schedule:
    windows: ["Tue,Wed 01:00-05:00"]
    minRemaining: 1h
  version:
    fieldPath: spec.imageName
    running: instance.?status.pgDataImageInfo.image.orValue('')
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
  rollout:
    waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]
  verify:
    conditions: [Ready]
    # A Cluster stays Ready while a pod starts again after a cold snapshot, and takes a new image only after that.
    checks:
      - name: all its pods are ready
        expression: instance.?status.readyInstances.orValue(0) == instance.spec.instances
    # A wait for a supervised switchover, or for the operator's turn, says nothing about the release.
    unknownWhen:
      - name: the operator waits
        expression: instance.?status.phase.orValue('') in ['Waiting for user action', 'Cluster upgrade delayed']
      # A fenced pod keeps its old image. This is no suspension, because a cold snapshot fences a pod too.
      - name: a pod is fenced
        expression: "!(instance.metadata.?annotations[?'cnpg.io/fencedInstances'].orValue('') in ['', '[]'])"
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
              serviceAccountName: maintenance-cloudnativepg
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
                    - {name: IMAGE, value: "${instance.spec.imageName}"}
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
metadata: {name: maintenance-cloudnativepg, namespace: crossplane-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: maintenance-cloudnativepg}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: maintenance-cloudnativepg}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maintenance-cloudnativepg}
subjects: [{kind: ServiceAccount, name: maintenance-cloudnativepg, namespace: crossplane-system}]
