package e2e_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var widget = v1alpha1.TypeRef{APIVersion: "test.example.org/v1", Kind: "Widget"}

// widgetPolicy is for large fleets, where composing each instance would swamp a small machine.
// Nothing reconciles a Widget, so its check can only see that the write has landed.
const widgetPolicy = `
instances: {apiVersion: test.example.org/v1, kind: Widget}
verify: {stableFor: 0s, checks: [{name: written, expression: "instance.spec.version == target.version"}]}
`

func widgetName(i int) string { return fmt.Sprintf("w-%04d", i) }

// newWidget has about as many fields as a real service.
func (s *scene) newWidget(namespace, name string) *cluster.Object {
	o := cluster.Update(widget, namespace, name, "", "")
	o.SetLabels(map[string]string{"scene": s.name})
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

func (s *scene) addWidgets(count int) { s.addWidgetsFrom(0, count) }

func (s *scene) addWidgetsFrom(first, end int) {
	GinkgoHelper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := first; i < end; i++ {
		group.Go(func() error { return env.Client.Create(context.Background(), s.newWidget(s.name, widgetName(i))) })
	}
	Expect(group.Wait()).To(Succeed())
}

func (s *scene) upgradedWidgets() (count int) {
	for _, w := range list(widget, client.MatchingLabels{"scene": s.name}) {
		if cluster.String(&w, "spec", "version") == "7.2.10" {
			count++
		}
	}
	return count
}
