{{- $account := printf "namespace: %q, name: %q" .Values.crossplane.namespace .Values.crossplane.serviceAccount }}
{{- .Files.Get "install/binding.yaml" | replace "namespace: crossplane-system, name: crossplane" $account }}
