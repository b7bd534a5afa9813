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
      expression: "!('system:masters' in request.userInfo.groups)"
    # Flux tries Git's stale version in a dry run before it reads its ignore rules, and applies nothing if that is refused.
    # This goes by Flux's field manager, so it also holds for a Kustomization with a serviceAccountName. A real revert is still refused.
    - name: not-a-dry-run-of-flux
      expression: "!(request.dryRun && has(request.options.fieldManager) && request.options.fieldManager == 'kustomize-controller')"
  validations:
    - expression: object.spec.?version == oldObject.spec.?version
      # Keep this. The default is Invalid, on which a Flux Kustomization with force: true deletes the instance.
      reason: Forbidden
      message: >-
        spec.version is maintained for you. To upgrade with a backup and a rollback, set the annotations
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
