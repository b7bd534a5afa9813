package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// benchCalendar makes a tenant of the widgets that have one name. Their last change was an hour ago, so each still rests.
const benchCalendar = `{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceCalendar, metadata: {name: bench}, spec: {
  policySelector: {matchLabels: {calendar: bound}}, rest: 4h, freezes: [{name: next-month, from: %[1]q, until: %[1]q}],
  spread: [{name: tenant, by: instance.metadata.name, order: [bound-0, bound-1, bound-2]}]}}`

// threeServices are policies with one instance for each tenant. Their window is so near that each reads what the earlier ones have due.
func threeServices(name string, tenants int) (services []*scene) {
	for i := range 3 {
		s := newScene(fmt.Sprint(name, "-", i), widgetPolicy+fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(6*time.Hour)))
		s.addWidgets(1)
		// They would add to Crossplane's memory in the other benchmarks.
		DeferCleanup(func(ctx SpecContext) {
			Expect(env.Client.DeleteAllOf(ctx, cluster.Update(widget, "", "", "", ""), client.InNamespace(s.name))).To(Succeed())
		})
		s.runWithoutTicks(ticksOnly)
		Expect(env.Patch(context.Background(), cluster.Update(cluster.Policy, "", s.name, "", ""),
			fmt.Sprintf(`{"metadata": {"labels": {"calendar": %q}}}`, name))).To(Succeed())
		services = append(services, s)
	}
	// A policy lists its groups only once a later one exists.
	for _, s := range services {
		By("filling the scene " + s.name)
		s.record(1)
		s.afterTasks()
		s.settle()
		s.multiply(tenants)
		s.settle()
	}
	return services
}

func (s *scene) dueGroups() (count int) {
	for _, due := range s.fleet().Calendars.Due {
		count += len(strings.Fields(due.Groups))
	}
	return count
}

// The label is not calendar, which would make it a part of that suite.
var _ = Describe("A calendar with groups across three policies, over 5,000 instances", Label("bench", "tenants"), Serial, func() {
	It("adds little to a full pass, which writes nothing", func() {
		f, tenants := figures.Open(), (benchFleet+2)/3
		applyForSpec(fmt.Sprintf(benchCalendar, time.Now().AddDate(0, 1, 0).Format(time.DateOnly)))
		with, without := threeServices("bound", tenants), threeServices("unbound", tenants)
		for i, listed := range []int{tenants, tenants, 0} {
			Expect(with[i].fleet().Calendars).To(And(HaveField("SharesGroups", true), HaveField("Lagging", BeEmpty())))
			Expect(with[i].dueGroups()).To(Equal(listed))
			Expect(with[i].fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonResting, BeEquivalentTo(tenants)))
			Expect(without[i].fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonWindowClosed, BeEquivalentTo(tenants)))
		}

		before := writesSoFar()
		compare(f, "calendar", unchanged(with...), unchanged(without...))
		f.Note("calendar_idle_writes", writesSoFar()-before)
		Expect(f).To(HaveKeyWithValue("calendar_idle_writes", 0.0))
	})
})
