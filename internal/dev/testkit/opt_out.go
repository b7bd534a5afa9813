package testkit

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// WithoutCanary gives a policy one wave for all, unless it has waves, so that a spec need not wait for an hour.
func WithoutCanary(policy map[string]any) {
	byDefault(policy, []any{map[string]any{"name": "all"}}, "spec", "rollout", "waves")
}

// OptOut lets a policy upgrade with no canary, no proof of arrival and no backup, except where it sets these itself.
// It is for specs about other features.
func OptOut(policy map[string]any) {
	WithoutCanary(policy)
	byDefault(policy, true, "spec", "verify", "assumeArrival")
	byDefault(policy, map[string]any{"none": map[string]any{}}, "spec", "backup")
}

func byDefault(object map[string]any, value any, path ...string) {
	if set, _, err := unstructured.NestedFieldNoCopy(object, path...); set == nil && err == nil {
		_ = unstructured.SetNestedField(object, value, path...) // The path has just been read.
	}
}
