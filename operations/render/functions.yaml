# Tells crossplane operation render to call a function that already runs, instead of starting a container.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-maintenance
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: 127.0.0.1:9443
spec:
  package: registry.example.org/function-maintenance:v0.1.0
