package bench

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// Widget is the kind of large fleets, where composing each instance would swamp a small machine.
var Widget = v1alpha1.TypeRef{APIVersion: "test.example.org/v1", Kind: "Widget"}

// WidgetPolicy is a part of a policy's spec. Nothing reconciles a Widget, so its check can only see that the write has landed.
const WidgetPolicy = `
instances: {apiVersion: test.example.org/v1, kind: Widget}
verify: {stableFor: 0s, checks: [{name: written, expression: "instance.spec.version == target.version"}]}
`

// WidgetName numbers the widgets of a fleet.
func WidgetName(i int) string { return fmt.Sprintf("w-%04d", i) }

// NewWidget has about as many fields as a real service. A policy selects it by the label scene.
func NewWidget(scene, namespace, name string) *cluster.Object {
	o := cluster.Update(Widget, namespace, name, "", "")
	o.SetLabels(map[string]string{"scene": scene})
	cluster.Set(o, "7.2.8", "spec", "version")
	for i := range 27 {
		cluster.Set(o, fmt.Sprintf("value of %s, number %d", name, i), "spec", "parameters", fmt.Sprintf("setting%02d", i))
	}
	var conditions []any
	for _, kind := range []string{"Ready", "Synced"} {
		conditions = append(conditions, map[string]any{"type": kind, "status": "True", "reason": "Available", "lastTransitionTime": "2026-01-01T00:00:00Z"})
	}
	cluster.Set(o, conditions, "status", "conditions")
	return o
}

// PlainCRD is a namespaced kind that declares spec.version, accepts anything else, and has no status subresource.
func PlainCRD(group, kind, plural string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s, annotations: {api-approved.kubernetes.io: "unapproved, for tests"}}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]s}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {version: {type: string}}}}
`, group, kind, plural)
}
