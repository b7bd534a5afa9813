{{- define "versions" }}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
{{- end }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servers.infra.example.org
spec:
  group: infra.example.org
  scope: Namespaced
  names: {kind: Server, plural: servers}
  {{- template "versions" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterservers.infra.example.org
spec:
  group: infra.example.org
  scope: Cluster
  names: {kind: ClusterServer, plural: clusterservers}
  {{- template "versions" }}
