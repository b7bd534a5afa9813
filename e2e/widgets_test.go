package e2e_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var widget, widgetName = bench.Widget, bench.WidgetName

const widgetPolicy = bench.WidgetPolicy

func (s *scene) newWidget(namespace, name string) *cluster.Object {
	return bench.NewWidget(s.name, namespace, name)
}

func (s *scene) addWidgets(count int) {
	GinkgoHelper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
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
