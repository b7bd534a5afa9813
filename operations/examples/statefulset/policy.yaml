# StatefulSets of Redis. After you apply this file, let Crossplane change them and create the hook's Job:
#   kubectl maintenance role statefulset | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: statefulset
spec:
  operations: {}
  instances:
    apiVersion: apps/v1
    kind: StatefulSet
    selector:
      matchLabels: {app.kubernetes.io/name: redis}
    # An owner would undo a change, and another maker's image has other tags.
    where: >-
      !has(instance.metadata.ownerReferences) &&
      instance.spec.template.spec.containers.exists(c, c.name == 'redis' && c.image.matches('^(docker[.]io/)?(library/)?redis:'))
  suspendWhen:
    - reason: scaled to zero
      expression: instance.spec.replicas == 0
    - reason: its pods are updated by hand
      expression: instance.spec.updateStrategy.type == 'OnDelete' || instance.spec.updateStrategy.?rollingUpdate.partition.orValue(0) > 0
  schedule:
    windows: ["Tue,Wed 01:00-05:00"]
    minRemaining: 30m
  version:
    fieldPath: spec.template.spec.containers[name=redis].image
    source:
      oci: {repository: docker.io/library/redis}
    allow: Patch
    minimumAge: 7d
  backup:
    # The first claim of the first pod.
    volumeSnapshot:
      claim: instance.spec.volumeClaimTemplates[0].metadata.name + '-' + instance.metadata.name + '-0'
  rollout:
    waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]
  # A StatefulSet's counts are its health, so its pods need a readiness probe.
  verify:
    stableFor: 5m
  hooks:
    # Kubernetes does not replace a pod that never became ready, even when the template has gone back.
    - name: replace-stuck-pods
      when: Rollback
      timeout: 5m
      job:
        namespace: "'crossplane-system'"
        spec:
          template:
            spec:
              serviceAccountName: maintenance-statefulset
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
                    - {name: GENERATION, value: "${string(instance.metadata.generation)}"}
                  command:
                    - sh
                    - -ec
                    - |
                      field() { kubectl -n "$NAMESPACE" get statefulset "$NAME" -o "jsonpath={$1}"; }
                      until [ "`field .status.observedGeneration`" -ge "$GENERATION" ]; do sleep 1; done
                      revision=`field .status.updateRevision`
                      pods=`kubectl -n "$NAMESPACE" get pods -l "controller-revision-hash,controller-revision-hash!=$revision" -o jsonpath='{range .items[*]}{.metadata.name} {.metadata.ownerReferences[0].kind}/{.metadata.ownerReferences[0].name} {.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}'`
                      echo "$pods" | while read -r pod owner ready; do
                        [ "$owner" != "StatefulSet/$NAME" ] || [ "$ready" = True ] || kubectl -n "$NAMESPACE" delete pod "$pod" --ignore-not-found --wait=false
                      done
---
# The hook's account. It lives beside Crossplane, so that no tenant can use it, and no tenant's quota can stop it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: maintenance-statefulset, namespace: crossplane-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: maintenance-statefulset}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: maintenance-statefulset}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maintenance-statefulset}
subjects: [{kind: ServiceAccount, name: maintenance-statefulset, namespace: crossplane-system}]
