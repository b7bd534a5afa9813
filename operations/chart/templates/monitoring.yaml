{{- if .Values.monitoring.enabled }}
{{- $dashboard := dict "apiVersion" "v1" "kind" "ConfigMap" "data" (dict "maintenance.json" (.Files.Get "monitoring/dashboard.json")) }}
{{- $_ := set $dashboard "metadata" (dict "name" "function-maintenance-dashboard" "labels" (dict "grafana_dashboard" "1")) }}
{{- range list (.Files.Get "monitoring/podmonitor.yaml" | fromYaml) (.Files.Get "monitoring/alerts.yaml" | fromYaml) $dashboard }}
{{- $_ := set .metadata "namespace" $.Values.crossplane.namespace }}
{{- $_ := set .metadata "labels" (merge (dict) $.Values.monitoring.labels (.metadata.labels | default dict)) }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
