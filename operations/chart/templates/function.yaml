{{- define "function-maintenance.mebibytes" }}
{{- mul (regexFind "^[0-9]+" . | atoi) (contains "Gi" . | ternary 1024 1) }}
{{- end }}

{{- $values := .Values.function }}
{{- $runtime := .Files.Get "install/runtime.yaml" | fromYaml }}
{{- $pod := $runtime.spec.deploymentTemplate.spec.template.spec }}
{{- $container := first $pod.containers }}

{{- /* The shares are those of runtime.yaml: 256Mi and 400MiB of 512Mi. */}}
{{- $limit := include "function-maintenance.mebibytes" $values.memoryLimit | atoi }}
{{- $goMemLimit := $values.goMemLimit | default (printf "%dMiB" (div (mul $limit 25) 32)) }}
{{- if ge (include "function-maintenance.mebibytes" $goMemLimit | atoi) $limit }}
{{- fail "function.goMemLimit must be below function.memoryLimit; leave it empty, and it follows the limit" }}
{{- end }}
{{- $_ := set $container.resources.limits "memory" $values.memoryLimit }}
{{- $_ := set $container.resources.requests "memory" (printf "%dMi" (div $limit 2)) }}
{{- $env := list (dict "name" "GOMEMLIMIT" "value" $goMemLimit) }}

{{- /* Go reads SSL_CERT_DIR beside the image's public roots. SSL_CERT_FILE would replace them. */}}
{{- with ($values.caBundle).configMap }}
{{- $directory := "/etc/function-maintenance/ca" }}
{{- $item := dict "key" ($values.caBundle.key | default "ca.crt") "path" "ca.crt" }}
{{- $_ := set $pod "volumes" (list (dict "name" "ca-bundle" "configMap" (dict "name" . "items" (list $item)))) }}
{{- $_ := set $container "volumeMounts" (list (dict "name" "ca-bundle" "mountPath" $directory "readOnly" true)) }}
{{- $env = append $env (dict "name" "SSL_CERT_DIR" "value" $directory) }}
{{- end }}

{{- $proxy := $values.proxy | default dict }}
{{- if or $proxy.http $proxy.https $proxy.secret }}
{{- range $name, $value := dict "HTTP_PROXY" $proxy.http "HTTPS_PROXY" $proxy.https "NO_PROXY" $proxy.noProxy }}
{{- if $value }}
{{- $env = append $env (dict "name" $name "value" $value) }}
{{- end }}
{{- end }}
{{- end }}
{{- with $proxy.secret }}
{{- $_ := set $container "envFrom" (list (dict "secretRef" (dict "name" .))) }}
{{- end }}
{{- $_ := set $container "env" $env }}
{{ toYaml $runtime }}
---
{{- $function := .Files.Get "install/function.yaml" | fromYaml }}
{{- $_ := set $function.spec "package" (required "set function.package to where you pushed the package" $values.package) }}
{{- range $values.packagePullSecrets }}
{{- $_ := set $function.spec "packagePullSecrets" (append ($function.spec.packagePullSecrets | default list) (dict "name" .)) }}
{{- end }}
{{ toYaml $function }}
---
{{ .Files.Get "install/rbac.yaml" }}
