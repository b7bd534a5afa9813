{{- define "versions" }}
  versions:
    - name: v1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - {name: Version, type: string, jsonPath: .spec.version}
        - {name: Running, type: string, jsonPath: .status.version}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                version: {type: string}
                appliedVersion: {type: string, description: Replaces version where it is set.}
                replicas: {type: integer, default: 1}
                window: {type: string}
                restoreFrom: {type: string, description: The snapshot that a new server loads.}
                pgUpgrade: {type: boolean, description: Run pg_upgrade for a new major version.}
                real: {type: boolean, description: Run a real server instead of a simulated one.}
            status:
              type: object
              properties:
                version: {type: string}
                replicas: {type: integer}
                restoredFrom: {type: string}
                instanceNamespace: {type: string}
{{- end }}
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: redises.db.example.org
spec:
  group: db.example.org
  scope: Namespaced
  names: {kind: Redis, plural: redises}
  defaultCompositionRef: {name: redis}
  {{- template "versions" }}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: clusterredises.db.example.org
spec:
  group: db.example.org
  scope: Cluster
  names: {kind: ClusterRedis, plural: clusterredises}
  defaultCompositionRef: {name: clusterredis}
  {{- template "versions" }}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xpostgresqls.db.example.org
spec:
  group: db.example.org
  names: {kind: XPostgreSQL, plural: xpostgresqls}
  claimNames: {kind: PostgreSQL, plural: postgresqls}
  defaultCompositionRef: {name: xpostgresql}
  {{- template "versions" }}
