apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: {{ printf "%q" .Name }}
  labels:
  {{- range $key, $value := .Labels }}
    {{ printf "%q: %q" $key $value }}
  {{- end }}
spec:
  compositeTypeRef: {apiVersion: db.example.org/v1, kind: {{ .Kind }}}
  mode: Pipeline
  pipeline:
    - step: server
      functionRef: {name: function-demo-service}
      input:
        apiVersion: demo.example.org/v1
        kind: Release
        number: {{ .Release.Number }}
        broken: {{ .Release.Broken }}
