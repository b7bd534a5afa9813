{{- /* hack/generate.sh makes operations/admission/version.yaml of this, without Helm. So use no action but a plain field. */}}
{{- define "function-maintenance.admission.version" }}
# Optional: sends tenants to target-version instead of letting them edit the version.
# Adapt the resource, the field and the users who may write it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .name }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [{{ .apiGroup }}]
        apiVersions: ["*"]
        resources: [{{ .resource }}]
        operations: [UPDATE]
  matchConditions:
    - name: not-crossplane
      expression: request.userInfo.username != 'system:serviceaccount:{{ .crossplane }}'
    - name: not-an-administrator
      expression: >-
        !request.userInfo.groups.exists(group, group in {{ .administrators }})
    # Flux, and Argo CD with server-side diff, try Git's stale version in a dry run before they read their ignore rules.
    # They stop if that is refused. This goes by the field manager, so it holds under any service account.
    # Anyone can choose a manager's name, so keep the test for dryRun: a real write must still be refused.
    - name: not-a-dry-run-of-gitops
      expression: >-
        !(request.dryRun && has(request.options.fieldManager) &&
        request.options.fieldManager in ['kustomize-controller', 'argocd-controller'])
  validations:
    - expression: object.{{ .optionalField }} == oldObject.{{ .optionalField }}
      # Keep this. The default is Invalid, on which a Flux Kustomization with force: true deletes the instance.
      reason: Forbidden
      message: >-
        {{ .field }} is maintained for you. To upgrade with a backup and a rollback, run
        kubectl maintenance request with --version, or set the annotations
        maintenance.fn.crossplane.io/target-version and maintenance.fn.crossplane.io/target-time
        (a time, or next-window).
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .name }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
{{- end }}
