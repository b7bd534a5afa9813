apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-maintenance
spec:
  # A placeholder: patch in what you gave to make push, as docs/install.md shows.
  package: registry.example.org/function-maintenance:v0.1.0
  runtimeConfigRef:
    name: function-maintenance
