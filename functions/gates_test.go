package functions_test

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("The gates", func() {
	DescribeTable("hold one instance with a reason, and let the next through", func(spec, patch string, want OmegaMatcher) {
		w := newWorld(spec)
		w.add("held", patch)
		w.add("free")
		generation := w.instance("held").GetGeneration()
		w.settle()
		Expect(w.status("held")).To(want)
		Expect(w.instance("held").GetGeneration()).To(Equal(generation))
		Expect(w.status("free")).To(beUpToDateOn("7.2.10"))
	},
		Entry("suspend: true", "", annotation("suspend", " TRUE "), beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonSuspended)),
		Entry("a date, which is included", "", annotation("suspend", "2027-03-01"), say("until 2027-03-02T00:00:00Z")),
		Entry("a value that is not understood", "", annotation("suspend", "no"), And(beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonInvalidSuspension), say(`"no"`))),
		Entry("an empty value", "", annotation("suspend", ""), beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonInvalidSuspension)),
		Entry("a pause", "", `metadata: {annotations: {crossplane.io/paused: "true"}}`, beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonPaused)),
		Entry("hibernation, by suspendWhen", `suspendWhen: [{reason: hibernated, expression: "instance.spec.replicas == 0"}]`, "spec: {replicas: 0}",
			And(beIn(v1alpha1.PhaseSuspended), say("hibernated"))),
		Entry("a rule that cannot be evaluated", `suspendWhen: [{reason: r, expression: "instance.spec.replicas > 5"}]`, "spec: {replicas: many}",
			And(wait(v1alpha1.ReasonExpressionFailed), say("spec.suspendWhen[0].expression"))),
		Entry("a cron line for a window", "", annotation("window", "0 2 * * 6"), And(wait(v1alpha1.ReasonInvalidWindow), say("22:00"))),
		Entry("a zone that does not exist", "", annotation("window", "00:00-24:00 Europe/Atlantis"), wait(v1alpha1.ReasonInvalidWindow)),
		Entry("a huge window", "", annotation("window", strings.Repeat("00:00-24:00;", 20000)), wait(v1alpha1.ReasonInvalidWindow)),
		Entry("a window of its own", "", annotation("window", "sat 2:00+1h Europe/Zurich"), And(wait(v1alpha1.ReasonWindowClosed), haveNextWindow("2027-03-06T01:00:00Z"))),
		Entry("a window from its spec", `schedule: {always: true, fromInstance: "instance.spec.?window.orValue('')"}`, "spec: {window: Sun 03:00-04:00}", haveNextWindow("2027-03-07T03:00:00Z")),
		Entry("too little left of its window", "schedule: {always: true, minRemaining: 30m}", annotation("window", "11:00-12:20"), haveNextWindow("2027-03-02T11:00:00Z")),
		Entry("an unreadable version", "", "spec: {version: latest}", wait(v1alpha1.ReasonInvalidVersion)),
		Entry("no version", "", `spec: {version: ""}`, And(wait(v1alpha1.ReasonInvalidVersion), say("spec.version is not set"))),
		Entry("a version that is a number", "", "spec: {version: 7.2}", And(wait(v1alpha1.ReasonInvalidVersion), say("quotes"))),
		Entry("a version that allow can never move", "", `spec: {version: "16.4"}`, wait(v1alpha1.ReasonNotAllowed)),
	)

	It("hold an unhealthy instance, a whole suspended policy, and an instance that is being deleted", func() {
		w := newWorld("suspend: true")
		w.broken["sick"] = true
		w.add("sick")
		w.add("leaving")
		w.settle()
		Expect(w.status("sick")).To(beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonPolicySuspended))
		w.patch("leaving", `metadata: {deletionTimestamp: "2027-03-01T12:00:00Z"}`)
		w.edit("suspend: null")
		w.settle()
		Expect(w.status("sick")).To(And(wait(v1alpha1.ReasonUnhealthy), say("Ready is False")))
		Expect(w.status("leaving")).To(beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonDeleting))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("end a suspension when its date has passed", func() {
		w := newWorld()
		w.add("cart", annotation("suspend", "2027-03-02"))
		w.after(day)
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.after(day)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("change A on Saturday and B on Sunday after a release on Wednesday", func() {
		w := newWorld(offering("7.2.8"))
		w.add("a", annotation("window", "Sat 12:00+4h"))
		w.add("b", annotation("window", "Sun 12:00+4h"))
		w.settle()
		w.edit(offering("7.2.8", "7.2.9"))
		w.after(2 * day)
		Expect(w.status("a")).To(haveNextWindow("2027-03-06T12:00:00Z"))
		w.after(3 * day)
		Expect([]string{w.version("a"), w.version("b")}).To(Equal([]string{"7.2.9", "7.2.8"}))
		w.after(day)
		Expect(w.version("b")).To(Equal("7.2.9"))
	})

	It("apply a freeze to an instance's own window too, through its last day", func() {
		w := newWorld(`schedule: {always: true, timeZone: Europe/Zurich, freezes: [{name: audit, from: "2027-03-01", until: "2027-03-02"}]}`)
		w.add("cart", annotation("window", "00:00-24:00"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonFrozen), say("audit"), haveNextWindow("2027-03-02T23:00:00Z")))
	})

	DescribeTable("are checked again just before the write", func(interfere func(*world)) {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		interfere(w)
		w.tick()
		Expect(w.fleet().Slots).To(HaveLen(1), "a late write may still land")
		w.tick()
		w.tick()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeCancelled))
		w.tick()
		Expect(w.fleet().Slots).NotTo(ContainElement(HaveField("To.Version", "7.2.10")))
		Expect(w.written).NotTo(HaveKey("Redis"))
	},
		Entry("a suspension", func(w *world) { w.patch("cart", annotation("suspend", "true")) }),
		Entry("a window", func(w *world) { w.edit(`schedule: {windows: ["03:00-04:00"]}`) }),
		Entry("a freeze", func(w *world) {
			w.edit(`schedule: {always: true, freezes: [{from: "2027-03-01", until: "2027-03-09"}]}`)
		}),
		Entry("a halt", func(w *world) { w.decide("halt: [{target: 7.2.10}]") }),
		Entry("an exclude", func(w *world) {
			w.edit("version: {fieldPath: spec.version, exclude: [7.2.10], source: {list: [{version: 7.2.10}]}}")
		}),
	)

	It("verify a write that lands after its run was called off", func() {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		late := Must(w.Run(context.Background(), w.tickSpec())).Writes
		w.decide("halt: [{}]")
		w.tick()
		w.tick() // The run must outlast this one too.
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolloutHalted))
		Expect(w.Store.Apply(late[slices.IndexFunc(late, func(o *cluster.Object) bool { return o.GetKind() == "Redis" })])).To(Succeed())
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	})

	It("hold an instance that two policies claim for one field, and name both", func() {
		w := newWorld()
		w.add("shared", "metadata: {labels: {tier: gold}}")
		w.add("own")
		w.Store.Put(parse(`{apiVersion: %s, kind: MaintenancePolicy, metadata: {name: gold}, spec: {version: {fieldPath: .spec.version},
  instances: {apiVersion: db.example.org/v2, kind: Redis, selector: {matchExpressions: [{key: tier, operator: Exists}]}}}}`, v1alpha1.APIVersion))
		w.settle()
		Expect(w.status("shared")).To(And(wait(v1alpha1.ReasonPolicyConflict), say("redis and gold")))
		Expect(w.status("own")).To(beUpToDateOn("7.2.10"))
	})

	DescribeTable("leave a record Unmanaged once the policy no longer selects its instance", func(selector string) {
		w := newWorld("instances: {apiVersion: db.example.org/v1, kind: Redis, selector: " + selector + "}")
		w.add("cart", "metadata: {labels: {env: test}}")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.patch("cart", "metadata: {labels: {env: lab}}")
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUnmanaged))
		Expect(w.fleet().Counts).To(BeZero())
		Expect(w.version("cart")).To(Equal("7.2.8"))
	}, Entry(nil, "{matchLabels: {env: test}}"), Entry(nil, "{matchExpressions: [{key: env, operator: In, values: [test, prod]}]}"))

	It("warn a tenant who defers for too long, and then apply the policy's window", func() {
		w := newWorld(`schedule: {windows: ["12:00-18:00"], maxDeferral: 8d}`)
		w.add("suspended", annotation("suspend", "true"))
		w.add("never", annotation("window", "5th Sun 01:00+1h"))
		w.add("paused", `metadata: {annotations: {crossplane.io/paused: "true"}}`)
		w.settle()
		By("warning first, even after an outage that took it past the date")
		w.after(9 * day)
		for _, name := range []string{"suspended", "never"} {
			Expect(w.events(name)).To(ConsistOf("MaintenanceDeferralEnding"))
			Expect(w.status(name)).To(say("maxDeferral runs out"))
		}
		w.after(2 * day)
		Expect([]string{w.version("suspended"), w.version("never"), w.version("paused")}).To(Equal([]string{"7.2.10", "7.2.10", "7.2.8"}))
	})
})
