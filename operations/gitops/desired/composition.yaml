# The XRD must declare both spec.version and spec.appliedVersion, and give the second no default.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: redis
spec:
  compositeTypeRef: {apiVersion: db.example.org/v1, kind: Redis}
  mode: Pipeline
  pipeline:
    - step: release
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $spec := .observed.composite.resource.spec }}
            apiVersion: helm.m.crossplane.io/v1beta1
            kind: Release
            metadata:
              annotations:
                gotemplating.fn.crossplane.io/composition-resource-name: release
            spec:
              forProvider:
                chart: {name: redis, repository: "https://charts.example.org", version: 1.0.0}
                values:
                  image:
                    # A new instance starts on Git's version. From then on, only maintenance changes it.
                    tag: {{ or $spec.appliedVersion $spec.version | printf "%q" }}
    - step: ready
      functionRef: {name: function-auto-ready}
