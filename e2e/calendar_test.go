package e2e_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

const exampleCalendar = "examples/calendar/calendar.yaml"

// applyCalendar goes through kubectl, whose YAML parser is the one that users have.
func applyCalendar(manifest string) {
	GinkgoHelper()
	Must(env.PipeToKubectl(context.Background(), manifest, "apply", "-f", "-"))
	DeferCleanup(func(ctx SpecContext) {
		Must(env.PipeToKubectl(ctx, manifest, "delete", "--ignore-not-found", "-f", "-"))
	})
}

// setFreezes is one edit of the example's calendar.
func setFreezes(freezes string) {
	GinkgoHelper()
	Expect(env.Patch(context.Background(), cluster.Update(cluster.Calendar, "", "company", "", ""),
		`{"spec": {"freezes": `+freezes+`}}`)).To(Succeed())
}

func freezeToday() {
	GinkgoHelper()
	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	setFreezes(fmt.Sprintf(`[{"name": "incident", "from": %q, "until": %q}]`, day(-2), day(2)))
}

func beFrozenToday() OmegaMatcher {
	return And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonFrozen), say(`the freeze "incident" of calendar company`))
}

func inProduction(kind demoservice.Kind, name, version string) demoservice.Instance {
	return demoservice.Instance{Kind: kind, Name: name, Version: version, Labels: map[string]string{"env": "prod"}}
}

// A restart lasts from the write of a version until the server reports it. Its ends are revisions of etcd, which order all kinds.
type restart struct {
	instance         string
	written, arrived int
}

// followRestart watches an instance on its way to a version.
func (s *scene) followRestart(instance, version string) func() restart {
	GinkgoHelper()
	var mu sync.Mutex
	seen := restart{instance: instance}
	follow(cluster.TypeOf(s.live(instance)), map[string]string{"scene": s.name}, func(o *cluster.Object) {
		mu.Lock()
		defer mu.Unlock()
		revision, _ := strconv.Atoi(o.GetResourceVersion())
		if o.GetName() == instance && cluster.String(o, "spec", "version") == version {
			seen.written = cmp.Or(seen.written, revision)
		}
		if o.GetName() == instance && cluster.String(o, "status", "version") == version {
			seen.arrived = cmp.Or(seen.arrived, revision)
		}
	})
	return func() restart {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

// oneAtATime expects that no two restarts overlap, and returns their instances in order.
func oneAtATime(followed ...func() restart) (order []string) {
	GinkgoHelper()
	var restarts []restart
	for _, seen := range followed {
		Eventually(func() int { return seen().arrived }).ShouldNot(BeZero())
		restarts = append(restarts, seen())
	}
	slices.SortFunc(restarts, func(a, b restart) int { return cmp.Compare(a.written, b.written) })
	free := 0
	for _, r := range restarts {
		Expect(r.written).To(And(BeNumerically(">", free), BeNumerically("<", r.arrived)), "%+v", restarts)
		free, order = r.arrived, append(order, r.instance)
	}
	return order
}

var _ = Describe("The example calendar", Label("calendar"), func() {
	It("freezes three policies with one edit, lets a rollback through, and then takes a tenant's services one at a time", func() {
		// Other suites have policies of these names too, and a fleet outlives its policy.
		DeferCleanup(func(ctx SpecContext) {
			Must(env.RunKubectl(ctx, "delete", "maintenancefleets", "postgresql", "redis", "--ignore-not-found"))
		})
		verify := fmt.Sprintf("verify: {stableFor: 1s, checks: [%s]}\n", demoservice.RunsTarget)
		postgresql := newScene("postgresql", "instances: {apiVersion: db.example.org/v1, kind: PostgreSQL}\n"+verify+upTo("16.13"))
		redis := newScene("redis", verify+upTo("7.2.8"))
		// The calendar's order does not name this one.
		queues := newScene("queues", verify+upTo("7.2.10"))
		postgresql.tenant, redis.tenant, queues.tenant = "shop", "shop", "shop"

		By("upgrading one instance, so that there is something to roll back")
		queues.add(inProduction(demoservice.Redis, "shop-mail", "7.2.8"), inProduction(demoservice.Redis, "shop-jobs", "7.2.10"))
		queues.run()
		orders := postgresql.addRealInstance(inProduction(demoservice.PostgreSQL, "shop-orders", "16.13"))
		cache := redis.addRealInstance(inProduction(demoservice.Redis, "shop-cache", "7.2.8"))
		// This policy ticks only when the spec says so.
		postgresql.runWithoutTicks()
		redis.run()
		Eventually(queues.status("shop-mail")).Should(beUpToDateOn("7.2.10"))

		By("freezing all three, and offering each a version")
		applyCalendar(shipped(exampleCalendar))
		freezeToday()
		postgresql.edit(upTo("16.14"))
		redis.edit(upTo("7.2.11"))
		queues.edit(offering("7.2.10", "7.2.11"))
		postgresql.tickUntil("shop-orders", beFrozenToday())
		Eventually(redis.status("shop-cache")).Should(beFrozenToday())
		Eventually(queues.status("shop-jobs")).Should(beFrozenToday())

		By("rolling back in the freeze")
		Expect(cli("rollback", queues.name, queues.key("shop-mail"), "--reason", "slow", "--wait")).To(ContainSubstring("1 succeeded"))
		Expect(cluster.String(queues.live("shop-mail"), "status", "version")).To(Equal("7.2.8"))
		postgresql.tick()
		postgresql.expectUntouched("shop-orders")
		redis.expectUntouched("shop-cache")
		queues.expectUntouched("shop-jobs")

		By("lifting the freeze, which Redis's policy reads before PostgreSQL's")
		restarts := []func() restart{postgresql.followRestart("shop-orders", "16.14"),
			redis.followRestart("shop-cache", "7.2.11"), queues.followRestart("shop-jobs", "7.2.11")}
		setFreezes("null")
		Eventually(redis.status("shop-cache")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonEarlierInGroup),
			say(`policy postgresql comes first in tenant "shop" of calendar company`)))
		postgresql.run()
		Eventually(postgresql.status("shop-orders")).Should(beUpToDateOn("16.14"))
		Eventually(redis.status("shop-cache")).Should(beUpToDateOn("7.2.11"))
		Eventually(queues.status("shop-jobs")).Should(beUpToDateOn("7.2.11"))
		orders.expectWholeOn("16.14")
		cache.expectWholeOn("7.2.11")

		By("finding no overlap, in the watch of the instances and on the records")
		order := oneAtATime(restarts...)
		Expect(slices.Index(order, "shop-orders")).To(BeNumerically("<", slices.Index(order, "shop-cache")))
		records := queues.records()
		records["shop-orders"], records["shop-cache"] = postgresql.records()["shop-orders"], redis.records()["shop-cache"]
		Expect(mostAtOnce(records)).To(Equal(1))
		Expect(records["shop-cache"].Status.History).To(HaveExactElements(
			HaveField("StartedAt.Time", BeTemporally(">=", records["shop-orders"].Status.History[0].FinishedAt.Time))))

		By("holding a second upgrade for the rest")
		redis.edit(upTo("7.4.7"))
		resting := And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonResting), say("calendar company gives the instance a rest of 14d"))
		Eventually(redis.status("shop-cache")).Should(resting)
		Consistently(redis.status("shop-cache")).Should(resting)
		cache.expectWholeOn("7.2.11")
	})

	dryRun := func(ctx context.Context, manifest string, flags ...string) (string, error) {
		return env.PipeToKubectl(ctx, manifest, append([]string{"apply", "--dry-run=server", "-f", "-"}, flags...)...)
	}

	const lastDay = "--output=jsonpath={.spec.freezes[0].until}"

	DescribeTable("keeps its dates also without their quotes", func(ctx SpecContext, how string) {
		Expect(dryRun(ctx, strings.ReplaceAll(shipped(exampleCalendar), `"`, ""), how, lastDay)).To(Equal("2028-01-03"))
	}, Entry(nil, "--server-side=false"), Entry(nil, "--server-side=true"))

	It("keeps its last day through Kustomize, which spells a bare date as a time", func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		unquoted := strings.ReplaceAll(shipped(exampleCalendar), `"`, "")
		Expect(os.WriteFile(filepath.Join(dir, "calendar.yaml"), []byte(unquoted), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("resources: [calendar.yaml]"), 0o600)).To(Succeed())
		until := Must(dryRun(ctx, Must(env.RunKubectl(ctx, "kustomize", dir)), lastDay))
		Expect(schedule.ParseFreeze("", "2027-12-18", until, time.UTC)).To(
			HaveField("End", time.Date(2028, time.January, 4, 0, 0, 0, 0, time.UTC)))
	})

	DescribeTable("is refused by the API server with", func(ctx SpecContext, right, wrong, complaint string) {
		Expect(dryRun(ctx, strings.Replace(shipped(exampleCalendar), right, wrong, 1))).Error().To(MatchError(ContainSubstring(complaint)))
	},
		Entry("a rest that has no unit", "14d", `"14"`, "spec.rest"),
		Entry("a freeze that has no end", `, until: "2028-01-03"`, "", "spec.freezes[0].until: Required value"),
		Entry("a spread that has no groups", "by: instance.metadata.namespace, ", "", "spec.spread[0].by: Required value"),
		Entry("two spreads of one name", "spread:", "spread:\n    - {name: tenant, by: instance.kind}", "spec.spread[1]: Duplicate value"),
		Entry("a field that it does not know", "freezes:", "freeze:", `unknown field "spec.freeze"`),
		Entry("a name that is too long", "name: company", "name: "+strings.Repeat("a", 64), "at most 63 characters"))
})
