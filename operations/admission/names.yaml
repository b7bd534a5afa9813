# Generated from operations/chart/templates/_names.tpl
# Optional: refuses an approval, a halt, a resume, a retry or a request in another person's name.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: maintenance-names
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [maintenance.fn.crossplane.io]
        apiVersions: ["*"]
        resources: [maintenancefleets]
        operations: [CREATE, UPDATE]
      - apiGroups: [ops.crossplane.io]
        apiVersions: ["*"]
        resources: [operations]
        operations: [CREATE, UPDATE]
  matchConditions:
    # List the users that restore fleets from a backup, because they write other people's entries.
    - name: not-a-restore
      expression: "!(request.userInfo.username in [])"
    - name: spec-changes
      expression: has(object.spec) && (oldObject == null || !has(oldObject.spec) || object.spec != oldObject.spec)
  variables:
    - name: user
      expression: request.userInfo.username
    - name: before
      expression: "oldObject != null && has(oldObject.spec) ? dyn(oldObject.spec) : dyn({})"
  validations:
    - expression: >-
        !has(object.spec.approve) || object.spec.approve.all(entry,
          has(entry.by) && entry.by == variables.user || has(variables.before.approve) && entry in variables.before.approve)
      reason: Forbidden
      messageExpression: "'a new entry of spec.approve must have your own name in by, which is ' + variables.user"
    - expression: >-
        !has(object.spec.resume) || object.spec.resume.all(entry,
          has(entry.by) && entry.by == variables.user || has(variables.before.resume) && entry in variables.before.resume)
      reason: Forbidden
      messageExpression: "'a new entry of spec.resume must have your own name in by, which is ' + variables.user"
    - expression: >-
        !has(object.spec.retry) || object.spec.retry.all(entry,
          has(entry.by) && entry.by == variables.user || has(variables.before.retry) && entry in variables.before.retry)
      reason: Forbidden
      messageExpression: "'a new entry of spec.retry must have your own name in by, which is ' + variables.user"
    # A halt may go without a name, so that nothing stands in its way.
    - expression: >-
        !has(object.spec.halt) || object.spec.halt.all(entry,
          !has(entry.by) || entry.by == variables.user || has(variables.before.halt) && entry in variables.before.halt)
      reason: Forbidden
      messageExpression: "'a new entry of spec.halt must have your own name in by, which is ' + variables.user"
    - expression: >-
        !has(object.spec.actions) || object.spec.actions.all(entry,
          (has(entry.by) ? entry.by == variables.user : entry.action == 'Halt') || has(variables.before.actions) && entry in variables.before.actions)
      reason: Forbidden
      messageExpression: "'a new entry of spec.actions must have your own name in by, which is ' + variables.user"
    - expression: >-
        !has(object.spec.pipeline) || object.spec.pipeline.all(step,
          !has(step.input) || !has(step.input.apiVersion) || !step.input.apiVersion.startsWith('maintenance.fn.crossplane.io/') ||
          !has(step.input.request) || !has(step.input.request.by) || step.input.request.by == variables.user)
      reason: Forbidden
      messageExpression: "'request.by must be left out, or be your own name, which is ' + variables.user"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: maintenance-names
spec:
  policyName: maintenance-names
  validationActions: [Deny]
