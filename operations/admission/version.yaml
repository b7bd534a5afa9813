# Generated from operations/chart/templates/_version.tpl
# Optional: sends tenants to target-version instead of letting them edit the version.
# Adapt the resource, the field and the users who may write it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: maintained-version
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [db.example.org]
        apiVersions: ["*"]
        resources: [redises]
        operations: [UPDATE]
  matchConditions:
    - name: not-crossplane
      expression: request.userInfo.username != 'system:serviceaccount:crossplane-system:crossplane'
    - name: not-an-administrator
      expression: >-
        !request.userInfo.groups.exists(group, group in ['system:masters', 'kubeadm:cluster-admins'])
    # Flux, and Argo CD with server-side diff, try Git's stale version in a dry run before they read their ignore rules.
    # They stop if that is refused. This goes by the field manager, so it holds under any service account.
    # Anyone can choose a manager's name, so keep the test for dryRun: a real write must still be refused.
    - name: not-a-dry-run-of-gitops
      expression: >-
        !(request.dryRun && has(request.options.fieldManager) &&
        request.options.fieldManager in ['kustomize-controller', 'argocd-controller'])
  validations:
    - expression: object.spec.?version == oldObject.spec.?version
      # Keep this. The default is Invalid, on which a Flux Kustomization with force: true deletes the instance.
      reason: Forbidden
      message: >-
        spec.version is maintained for you. To upgrade with a backup and a rollback, run
        kubectl maintenance request with --version, or set the annotations
        maintenance.fn.crossplane.io/target-version and maintenance.fn.crossplane.io/target-time
        (a time, or next-window).
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: maintained-version
spec:
  policyName: maintained-version
  validationActions: [Deny]
