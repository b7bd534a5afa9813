# The composite that operations/examples/cloudnativepg-composite and cloudnativepg-settings maintain.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: compose-clusters
  labels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}
rules:
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: ["*"]}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: databases.platform.example.org
spec:
  group: platform.example.org
  names: {kind: Database, plural: databases}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [version]
              properties:
                version: {type: string}
                memory: {type: string}
                sharedBuffers: {type: string}
                applied: {type: object, properties: {memory: {type: string}, sharedBuffers: {type: string}}}
                restoreFrom: {type: object, properties: {cluster: {type: string}, backupID: {type: string}}}
            status:
              type: object
              properties:
                restoredFrom: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Database}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: composer}
      input:
        apiVersion: platform.example.org/v1
        kind: ClusterTemplate
        spec:
          instances: 1
          storage: {size: 1Gi}
          postgresql: {parameters: {shared_buffers: 16MB}}
          probes: {startup: {periodSeconds: 2}, readiness: {periodSeconds: 2}}
