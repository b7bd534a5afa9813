# Redis does not notice that its certificate's file has changed. This restarts a StatefulSet in a window after cert-manager has renewed
# the Certificate of the same name, and before the old one expires. CloudNativePG needs no such task: it reloads without a restart.
# After you apply this file, let Crossplane change StatefulSets and read Certificates:
#   kubectl maintenance role redis-certificate | kubectl apply -f -
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: redis-certificate
spec:
  operations: {}
  instances:
    apiVersion: apps/v1
    kind: StatefulSet
    selector:
      matchLabels: {app.kubernetes.io/name: redis}
    # An owner would undo a change.
    where: "!has(instance.metadata.ownerReferences)"
  related:
    - {name: certificate, apiVersion: cert-manager.io/v1, kind: Certificate, objectName: instance.metadata.name}
  suspendWhen:
    - reason: scaled to zero
      expression: instance.spec.replicas == 0
    - reason: its pods are updated by hand
      expression: instance.spec.updateStrategy.type == 'OnDelete' || instance.spec.updateStrategy.?rollingUpdate.partition.orValue(0) > 0
  schedule:
    windows: ["Tue,Wed 01:00-05:00"]
    minRemaining: 30m
  tasks:
    - name: certificate
      # The last restart was before the certificate was issued. An issuer may date it up to an hour back, so only a restart after
      # that hour is sure to have loaded it. A StatefulSet that is made within that hour gets one restart that it does not need.
      when: >-
        related.?certificate.status.notBefore.hasValue() &&
        [timestamp(related.certificate.status.notBefore) + duration('1h')].exists(issued, issued <= now && issued > timestamp(
          instance.spec.template.?metadata.annotations[?'kubectl.kubernetes.io/restartedAt'].orValue(instance.metadata.creationTimestamp)))
      # The status tells only of the new certificate. The old one was renewed as long before its end as the new one will be.
      deadline: >-
        timestamp(related.certificate.status.notBefore) +
        (timestamp(related.certificate.status.notAfter) - timestamp(related.certificate.status.renewalTime))
      # kubectl rollout restart writes the same annotation, so a restart by hand counts too.
      set:
        fieldPath: spec.template.metadata.annotations[kubectl.kubernetes.io/restartedAt]
        value: ${string(now)}
  # A restart changes no data.
  backup: {none: {}}
  # A StatefulSet's counts are its health, so its pods need a readiness probe.
  verify:
    stableFor: 5m
