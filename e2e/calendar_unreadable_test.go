package e2e_test

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	calendarCRD   = "customresourcedefinition/maintenancecalendars." + v1alpha1.Group
	calendarRight = "clusterrole/function-maintenance:calendars"
)

func calendarChecks() (checks []*opsv1alpha1.Operation) {
	for _, o := range list(cluster.Operation, client.MatchingLabels(pipeline.CalendarCheckLabels())) {
		checks = append(checks, Must(cluster.As[opsv1alpha1.Operation](&o)))
	}
	return checks
}

// applyCalendarManifests applies the shipped ones, with a check that comes often and gives up at once.
func applyCalendarManifests() {
	GinkgoHelper()
	apply("%s", shipped("chart/install/crds/"+v1alpha1.Group+"_maintenancecalendars.yaml"))
	quicker := strings.NewReplacer("@every 1m", "@every 2s", "retryLimit: 4", "retryLimit: 1")
	apply("%s", quicker.Replace(shipped("chart/install/calendars.yaml")))
}

// takeAway deletes a part of the installation until the spec ends, and waits until the shipped check has failed for it.
func takeAway(ctx context.Context, part string) {
	GinkgoHelper()
	DeferCleanup(func(ctx SpecContext) {
		applyCalendarManifests()
		Expect(env.InstallCalendars(ctx)).To(Succeed())
	})
	applyCalendarManifests()
	since := time.Now().Truncate(time.Second)
	Must(env.RunKubectl(ctx, "delete", part))
	Eventually(calendarChecks).Should(ContainElement(Satisfy(func(check *opsv1alpha1.Operation) bool {
		return check.CreationTimestamp.After(since) && check.GetCondition(opsv1alpha1.TypeSucceeded).Status == corev1.ConditionFalse
	})))
}

// followOperations returns a check that all Operations of the scene's tick and watches so far end, and end well.
func (s *scene) followOperations() (expectAllToSucceed func()) {
	var mu sync.Mutex
	well := map[string]bool{}
	follow(cluster.Operation, nil, func(op *cluster.Object) {
		mu.Lock()
		defer mu.Unlock()
		if strings.HasPrefix(op.GetName(), "maintenance-"+s.name+".") {
			well[op.GetName()] = succeeded(op)
		}
	})
	soFar := func() map[string]bool {
		mu.Lock()
		defer mu.Unlock()
		return maps.Clone(well)
	}
	return func() {
		GinkgoHelper()
		begun := soFar()
		Expect(begun).To(HaveKey(HavePrefix(pipeline.TickName(s.name))))
		for name := range begun {
			Eventually(soFar).Should(HaveKeyWithValue(name, true))
		}
		// An attempt that has failed leaves only an Event, if a later one succeeds.
		Expect(s.operationErrors()).NotTo(ContainElement(MatchRegexp(`(?i)calendar`)))
	}
}

// These run last, as the other specs that restart Crossplane do.
var _ = Describe("A cluster that cannot read calendars", Label("calendar"), SpecPriority(-1), func() {
	DescribeTable("keeps upgrading, and no Operation of a policy hangs or fails", func(ctx SpecContext, name, part string) {
		// An earlier spec's fleet that names a calendar would be taken for this policy's under a former name.
		Must(env.RunKubectl(ctx, "delete", "maintenancefleets", "--all"))
		s := newScene(name, "")
		s.add(named("cart")...)
		takeAway(ctx, part)
		// Its informer would go on answering for the kind.
		Expect(env.Crossplane.Restart(ctx)).To(Succeed())
		expectAllToSucceed := s.followOperations()
		s.run()
		Eventually(s.status("cart")).Should(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(s.fleet()).To(And(HaveField("Calendars", BeZero()), HaveField("Reason", BeEmpty())))
		expectAllToSucceed()
	},
		Entry("without the CRD", "no-kind", calendarCRD),
		Entry("without the right", "no-right", calendarRight))

	It("keeps holding a policy that was frozen, until the right is back", func(ctx SpecContext) {
		s := newScene("right-lost", "")
		s.add(inProduction(demoservice.Redis, "cart", "7.2.8"))
		applyCalendar(shipped(exampleCalendar))
		freezeToday()
		expectAllToSucceed := s.followOperations()
		s.run()
		Eventually(s.status("cart")).Should(beFrozenToday())

		takeAway(ctx, calendarRight)
		held := And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonCalendarUnreadable), say("no longer read the calendars"))
		Eventually(s.status("cart")).Should(held)
		Eventually(s.fleet).Should(And(HaveField("Reason", v1alpha1.ReasonCalendarUnreadable), say("kubectl maintenance doctor")))

		By("lifting the freeze, which no tick can see")
		setFreezes("null")
		s.expectTick()
		Consistently(s.status("cart")).Should(held)
		s.expectUntouched("cart")

		By("giving the right back")
		applyCalendarManifests()
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
		Expect(s.fleet().Reason).To(BeEmpty())
		expectAllToSucceed()
	})
})
