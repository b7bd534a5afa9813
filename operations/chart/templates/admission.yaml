{{- /* helm upgrade --reuse-values leaves a new value unset. */}}
{{- $shipped := "['system:masters', 'kubeadm:cluster-admins']" }}
{{- $administrators := hasKey .Values.admission "administrators" | ternary (toJson .Values.admission.administrators) $shipped }}
{{- range .Values.admission.versions }}
---
{{- include "function-maintenance.admission.version" (dict
  "name" (print "maintained-version-" .name)
  "apiGroup" .apiGroup
  "resource" .resource
  "field" .field
  "optionalField" (replace "." ".?" .field)
  "crossplane" (print $.Values.crossplane.namespace ":" $.Values.crossplane.serviceAccount)
  "administrators" $administrators) }}
{{- end }}
{{- if .Values.admission.names }}
---
{{- include "function-maintenance.admission.names" (dict "restoredBy" (toJson .Values.admission.restoredBy | replace "\"" "'")) }}
{{- end }}
