{{- /* The source is written for the example's kind, whose names are replaced here. */}}
{{- $shipped := "['system:masters', 'kubeadm:cluster-admins']" }}
{{- /* helm upgrade --reuse-values leaves a new value unset. */}}
{{- $administrators := hasKey .Values.admission "administrators" | ternary (toJson .Values.admission.administrators) $shipped }}
{{- range .Values.admission.versions }}
{{- $optional := .field | trimPrefix "spec" | replace "." ".?" }}
---
{{ $.Files.Get "generated/version.yaml"
  | replace "maintained-version" (print "maintained-version-" .name)
  | replace "db.example.org" .apiGroup
  | replace "[redises]" (print "[" .resource "]")
  | replace "spec.version" .field
  | replace "bject.spec.?version" (print "bject.spec" $optional)
  | replace "crossplane-system:crossplane" (print $.Values.crossplane.namespace ":" $.Values.crossplane.serviceAccount)
  | replace $shipped $administrators }}
{{- end }}
{{- if .Values.admission.names }}
---
{{ .Files.Get "generated/names.yaml" | replace "username in []" (print "username in " (toJson .Values.admission.restoredBy | replace "\"" "'")) }}
{{- end }}
