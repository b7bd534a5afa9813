{{- /* Helm never upgrades its directory crds, so these are templates. They outlive the release, with all policies and records. */}}
{{- range $path, $_ := .Files.Glob "install/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml $crd }}
{{- end }}
