apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: function-maintenance
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          # The function never calls the API server: Crossplane reads and writes for it.
          automountServiceAccountToken: false
          # No user is named here, because OpenShift assigns its own. Elsewhere the image's applies, which is not root.
          # Keep both securityContext blocks: Crossplane fills a missing one with the user 2000.
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: package-runtime
              securityContext:
                runAsNonRoot: true
                privileged: false
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              env:
                # Enough for about 5,000 instances. Keep it below the limit, and raise both together.
                - {name: GOMEMLIMIT, value: 400MiB}
              # No CPU limit: a tick is a short burst, and has two minutes to finish.
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 512Mi}
