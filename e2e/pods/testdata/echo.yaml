# A composite that composes nothing. Its status has a number only once the function has seen it.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: echoes.platform.example.org
spec:
  group: platform.example.org
  names: {kind: Echo, plural: echoes}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: &numbers {type: object, properties: {numbers: {type: array, items: {type: integer}}}}
            status: *numbers
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: echo
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Echo}
  mode: Pipeline
  pipeline: [{step: echo, functionRef: {name: echo}}]
