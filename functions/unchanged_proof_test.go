package functions_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/prune"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func firstWave(more string) string {
	return "rollout: {maxConcurrent: 100%, waves: [{name: first, soak: 2h, selector: {matchLabels: {wave: first}}" + more + "}, {name: rest}]}"
}

const inFirstWave = "metadata: {labels: {wave: first}}"

var _ = Describe("An instance that has had an unchanged hotfix proves nothing", func() {
	// begin moves cart at once, and leaves three others for the window.
	begin := func(specs ...string) *world {
		w := newRevisionWorld(specs...)
		w.add("cart", pinnedTo("redis-a"), inFirstWave)
		w.addMany("db", 3, pinnedTo("redis-a"))
		w.settle()
		w.request(w.unchanged("redis-b", "cart"))
		return w
	}
	// expectCanary checks that one more instance soaks for a time before the others follow.
	expectCanary := func(w *world, soak time.Duration) {
		GinkgoHelper()
		w.now = monday.Add(toSunday)
		w.sparsely(soak)
		Expect(w.onRevision("redis-b")).To(HaveLen(2))
		w.during(45 * time.Minute)
		Expect(w.onRevision("redis-b")).To(HaveLen(4))
	}

	It("as the canary", func() {
		w := begin()
		Expect(w.fleet().Targets).To(HaveEach(HaveField("Canaries", BeEmpty())))
		w.settle()
		expectCanary(w, time.Hour)
	})

	DescribeTable("for its wave, so the first instance of the next one soaks in its place", func(meanwhile func(*world)) {
		w := begin(firstWave(""))
		w.settle()
		meanwhile(w)
		w.after(3 * time.Hour)
		_, revisions, _ := wave.Promotable(w.policy(), w.fleet(), "first")
		Expect(revisions).NotTo(ContainElement("redis-b"))
		expectCanary(w, 2*time.Hour)
		Expect(w.status("db-000").History[0].Note).To(ContainSubstring("no record shows that the revision has changed"))
	},
		Entry("at once", func(*world) {}),
		Entry("when its history is gone", func(w *world) {
			record := &cluster.Object{Object: Unpacked(w.recordObject("cart"))}
			cluster.Set(record, []any{}, "status", "history")
			w.Store.Put(record)
			w.editFleet(func(s *v1alpha1.FleetStatus) { s.Targets = nil })
		}),
		Entry("when its record is lost", func(w *world) {
			w.Store.Delete(Must(w.Store.Get(cluster.Record, "cart", names.Record("redis", "cart"))))
		}),
	)

	It("beside a member that the revision changes, which proves it", func() {
		w := begin(firstWave(""))
		w.patch("db-000", inFirstWave)
		w.settle()
		expectCanary(w, 2*time.Hour)
		_, revisions, _ := wave.Promotable(w.policy(), w.fleet(), "first")
		Expect(revisions).To(ContainElement("redis-b"))
	})

	It("and does not make up for its wave's approval", func() {
		w := begin(firstWave(", approval: true"))
		w.settle()
		w.after(toSunday)
		Expect(w.onRevision("redis-b")).To(ConsistOf("cart"))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonApprovalNeeded), say("Wave first needs approval")))
		w.decide("approve: [{target: redis-b, wave: first}]")
		w.during(10 * time.Minute)
		Expect(w.onRevision("redis-b")).To(HaveLen(2))
	})
})

var _ = Describe("An unchanged hotfix proves nothing, and stalls nothing", func() {
	It("when it covers the whole fleet", func() {
		w := newRevisionWorld(firstWave(""))
		w.add("cart", pinnedTo("redis-a"), inFirstWave)
		w.add("other", pinnedTo("redis-a"))
		w.request(w.unchanged("redis-b", "cart", "other"))
		w.settle()
		w.after(day)
		Expect(w.fleet()).To(And(HaveField("Reason", BeEmpty()), HaveField("Counts.UpToDate", BeEquivalentTo(2))))
		_, revisions, _ := wave.Promotable(w.policy(), w.fleet(), "")
		Expect(revisions).NotTo(ContainElement("redis-b"))
	})

	It("while its run is in flight", func() {
		w := newRevisionWorld("schedule: {always: true}", "rollout: {maxConcurrent: 100%}")
		w.add("cart", pinnedTo("redis-a"))
		w.add("other", pinnedTo("redis-a"))
		w.tick()
		w.request(w.unchanged("redis-b", "cart"))
		for range 3 {
			w.tick()
			Expect(w.fleet().Targets).To(HaveEach(HaveField("Canaries", Not(ContainElement(HaveField("Instance", "cart/cart"))))))
		}
		Expect(w.status("other").Run).NotTo(BeNil())
	})
})

var _ = DescribeTableSubtree("The change before an unchanged hotfix", func(target string, specs ...string) {
	var w *world
	var changed v1alpha1.Change
	// Cart takes the target as the first instance, and twenty minutes later two revisions that change nothing.
	begin := func(more ...string) {
		w = newRevisionWorld(append(append([]string{"schedule: {always: true}", withK8up}, specs...), more...)...)
		start := map[bool]string{true: "redis-a", false: "redis-b"}[target == "redis-b"]
		w.add("cart", pinnedTo(start), inFirstWave)
		w.until("cart", HaveField("LastChange", Not(BeNil())))
		w.add("other", pinnedTo(start))
		changed = *w.status("cart").LastChange
		w.during(20 * time.Minute)
		for i, revision := range []string{"redis-c", "redis-d"} {
			w.revision(revision, 3+i, 0, "")
			w.request(fmt.Sprintf("name: fix-%d\nskip: [MinimumAge]\n%s", i, w.unchanged(revision, "cart")))
			w.settle()
		}
		Expect(w.onRevision("redis-d")).To(ConsistOf("cart"))
	}
	const ripe = "revision: {minimumAge: 10d}"

	DescribeTable("goes on with its soak", func(rollout string, soak time.Duration) {
		begin(ripe, rollout)
		w.during(changed.FinishedAt.Add(soak - 2*time.Minute).Sub(w.now))
		Expect(w.status("other").Run).To(BeNil())
		w.during(6 * time.Minute)
		Expect(w.status("other").Run).NotTo(BeNil())
	}, Entry("as the canary", "{}", time.Hour), Entry("in a wave", firstWave(""), 2*time.Hour))

	It("is still watched, and takes the blame alone", func() {
		begin(ripe)
		w.broken["cart"] = true
		w.during(6 * time.Minute)
		Expect(w.status("cart").Reason).To(Equal(v1alpha1.ReasonUnhealthyInSoak))
		for _, t := range w.fleet().Targets {
			halted := t.Halted != ""
			Expect(halted).To(Equal(t.Target == target), t.Target)
		}
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	})

	DescribeTable("shares the blame for a failed one only if its rollback has not helped", func(broken string, failures int) {
		begin(ripe)
		w.revision("redis-e", 5, 0, "")
		w.request("name: fails\nskip: [MinimumAge]\n" + w.unchanged("redis-e", "cart"))
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.broken[broken] = true
		w.during(45 * time.Minute)
		blamed := slices.DeleteFunc(w.fleet().Targets, func(t v1alpha1.TargetStatus) bool { return t.Target != target || t.Halted == "" })
		Expect(blamed).To(HaveLen(failures))
	}, Entry("when the instance crashes in that run", "cart", 1), Entry("when the revision is at fault", "redis-e", 0))

	It("is watched again once an inconclusive one has turned out well", func() {
		begin(ripe)
		w.revision("redis-e", 5, 0, "")
		w.request("name: silent\nskip: [MinimumAge]\n" + w.unchanged("redis-e", "cart"))
		w.frozen["cart"] = true
		w.until("cart", beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive))
		w.frozen["cart"] = false
		w.until("cart", HaveField("Failure", BeNil()))
		w.broken["cart"] = true
		w.during(20 * time.Minute)
		Expect(w.fleet().Targets).To(ContainElement(And(HaveField("Target", target), HaveField("Failures", HaveLen(1)))))
		Expect(w.fleet().Targets).NotTo(ContainElement(And(HaveField("Target", "redis-e"), HaveField("Failures", Not(BeEmpty())))))
	})

	It("can still be rolled back, with its backup", func() {
		begin(ripe)
		w.request("{name: undo, instances: [cart/cart], rollback: {target: " + target + "}}")
		w.settle()
		Expect(w.status("cart").History[0]).To(And(HaveField("To", changed.From), HaveField("Backup.Name", changed.Backup.Name)))
		Expect(w.status("cart").Blocked).To(ContainElement(HaveField("Target", target)))
	})

	It("keeps its backup for a restore, and from being pruned", func() {
		begin(ripe, `backup: {k8up: {paths: "['/data/data']",
  stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.replicas == 0"}}}`)
		status := w.status("cart")
		status.LastBackup, status.LastChange = nil, nil
		in := prune.Inventory{Backups: w.list(policy.K8upBackup), Now: w.now, Records: []*v1alpha1.MaintenanceRecord{{Status: status}}}
		prunable, _ := prune.Prunable(w.policy().Backup, in, prune.Retention{Before: w.now})
		Expect(in.Backups).NotTo(BeEmpty())
		Expect(prunable).To(BeEmpty())
		if target == "redis-b" { // Otherwise the backup is of another version, and must be named.
			w.request("{name: back, instances: [cart/cart], restore: {confirm: cart}}")
			Expect(w.fleet().Requests).To(ContainElement(HaveField("Source", And(Not(BeNil()), HaveField("Name", changed.Backup.Name)))))
		}
	})
}, Entry("of the revision", "redis-b"), Entry("of the version", "7.2.10", reporting("7.2.10")))
