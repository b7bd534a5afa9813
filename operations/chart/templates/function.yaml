{{- $values := .Values.function }}
{{- $runtime := .Files.Get "generated/runtime.yaml" | fromYaml }}
{{- $container := first $runtime.spec.deploymentTemplate.spec.template.spec.containers }}
{{- $_ := set (first $container.env) "value" $values.goMemLimit }}
{{- $_ := set $container.resources.limits "memory" $values.memoryLimit }}
{{ toYaml $runtime }}
---
{{- $function := .Files.Get "generated/function.yaml" | fromYaml }}
{{- $_ := set $function.spec "package" (required "set function.package to where you pushed the package" $values.package) }}
{{- range $values.packagePullSecrets }}
{{- $_ := set $function.spec "packagePullSecrets" (append ($function.spec.packagePullSecrets | default list) (dict "name" .)) }}
{{- end }}
{{ toYaml $function }}
---
{{ .Files.Get "generated/rbac.yaml" }}
