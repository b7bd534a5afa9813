{{- $account := printf "namespace: %q, name: %q" .Values.crossplane.namespace .Values.crossplane.serviceAccount }}
{{- .Files.Get "generated/binding.yaml" | replace "namespace: crossplane-system, name: crossplane" $account }}
