package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// newRevisionWorld has the smallest policy for revisions, whose window is six days away.
func newRevisionWorld(specs ...string) *world {
	GinkgoHelper()
	w := newDefaultWorld(append([]string{"version: null", "revision: {}", `schedule: {windows: ["Sun 02:00+4h"]}`}, specs...)...)
	w.revision("redis-a", 1, 30*day, "release: a")
	w.revision("redis-b", 2, 20*day, "release: b")
	return w
}

// toSunday is the time from the start of a world to its first window.
const toSunday = 5*day + 14*time.Hour

// unchanged is the hotfix of a revision for some instances as they are now.
func (w *world) unchanged(revision string, instances ...string) string {
	listed := map[string]string{}
	for _, name := range instances {
		listed[names.Key(name, name)] = cluster.Fingerprint(w.instance(name))
	}
	return fmt.Sprintf("hotfix: {revision: %s, unchanged: %s}", revision, Must(json.Marshal(listed)))
}

func (w *world) onRevision(revision string) (all []string) {
	for _, o := range w.list(redis) {
		if cluster.Machinery(o, "compositionRevisionRef", "name") == revision {
			all = append(all, o.GetName())
		}
	}
	return all
}

// explained is what explain says of the first instance.
func (w *world) explained() view.Explanation { return w.explainedFor("") }

// explainedFor explains the first instance whose name begins so.
func (w *world) explainedFor(name string) view.Explanation {
	function := functions.New(functions.Options{Now: w.Store.Now, Preview: true})
	p := Must(runner.DryTick(context.Background(), function, runner.Runner{Store: w.Store}, w.policy()))
	at := slices.IndexFunc(p.Items, func(item *plan.Item) bool { return strings.HasPrefix(item.Name, name) })
	return view.Explain(p, w.policy(), p.Items[at])
}

func leaveOut(instance, why string) OmegaMatcher {
	return HaveField("LeftOutInstances", ConsistOf(And(HaveField("Instance", instance), HaveField("Why", ContainSubstring(why)))))
}

var _ = Describe("An unchanged hotfix", func() {
	var w *world
	BeforeEach(func() {
		w = newRevisionWorld()
		w.add("cart", pinnedTo("redis-a"))
		w.add("other", pinnedTo("redis-a"))
		w.settle()
	})

	It("moves the instances that it lists at once under the smallest policy, and no others", func() {
		w.add("third", pinnedTo("redis-a"))
		Expect(w.request(w.unchanged("redis-b", "cart", "third")).Covered).To(Equal(2))
		w.during(15 * time.Minute)
		Expect(w.onRevision("redis-b")).To(ConsistOf("cart", "third"))
		Expect(w.status("other")).To(wait(v1alpha1.ReasonWindowClosed))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), HaveField("LastChange", BeNil()),
			HaveField("UnchangedRevisions", ConsistOf(v1alpha1.UnchangedRevision{Revision: "redis-b", SameAs: "redis-a"})),
			HaveField("History", ConsistOf(And(HaveField("SkippedGates", ContainElement(v1alpha1.SkipUnchanged)), say("changes nothing"))))))
		Expect(w.events("cart")).To(ConsistOf("MaintenanceStarted", "MaintenanceSucceeded"))
		Expect(w.fleet().Totals.Runs).To(HaveKeyWithValue("Upgrade/Succeeded", BeEquivalentTo(2)))
		w.expectQuiet()
	})

	It("needs no notice, backup or approval, runs no hook, and leaves the version alone", func() {
		w.edit(reporting("7.2.10"), "together: true", withK8up, hooking(hook("drain", "Before", ""), hook("undrain", "Finally", "")),
			`schedule: {windows: ["Sun 02:00+4h"], notice: 2d}`, "rollout: {waves: [{name: all, approval: true}]}")
		w.request(w.unchanged("redis-b", "cart"))
		w.during(15 * time.Minute)
		Expect(w.onRevision("redis-b")).To(ConsistOf("cart"))
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.written).NotTo(Or(HaveKey("Backup"), HaveKey("Job")))
	})

	DescribeTable("waits for any other gate, unless it names it", func(gate string, hold func()) {
		hold()
		w.request(w.unchanged("redis-b", "cart"))
		w.during(10 * time.Minute)
		Expect(w.onRevision("redis-b")).To(BeEmpty())
		if gate != "" {
			w.request("name: again\nskip: [" + gate + "]\n" + w.unchanged("redis-b", "cart"))
			w.during(10 * time.Minute)
			Expect(w.onRevision("redis-b")).To(ConsistOf("cart"))
		}
	},
		Entry("a freeze", "Freeze", func() { w.edit(`schedule: {always: true, freezes: [{from: "2027-03-01", until: "2027-03-02"}]}`) }),
		Entry("a suspension", "TenantSuspension", func() { w.patch("cart", annotation("suspend", "true")) }),
		Entry("ill health", "Health", func() { w.broken["cart"] = true; w.react() }),
		Entry("a precheck", "Preflight", func() { w.edit(`preflight: [{name: disk, expression: "false"}]`) }),
		Entry("the minimum age", "MinimumAge", func() { w.edit("revision: {minimumAge: 25d}") }),
		Entry("upTo", "Waves", func() { w.edit("revision: {upTo: [redis-a]}") }),
		Entry("a halt", "", func() { w.decide("halt: [{target: redis-b}]") }),
	)

	DescribeTable("leaves out an instance that has changed since it was rendered", func(edit string) {
		request := w.unchanged("redis-b", "cart", "other")
		w.patch("cart", edit)
		w.react()
		Expect(w.request(request)).To(leaveOut("cart/cart", "changed since it was rendered; to render it anew"))
		w.during(15 * time.Minute)
		Expect(w.onRevision("redis-b")).To(ConsistOf("other"))
		Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Succeeded: 1, Held: 1}))
	}, Entry(nil, "spec: {replicas: 2}"), Entry(nil, "metadata: {labels: {tier: gold}}"), Entry(nil, "metadata: {annotations: {tier: gold}}"))

	It("does not count an instance as held that has come to the revision in another way", func() {
		request := w.unchanged("redis-b", "cart", "other")
		w.patch("cart", pinnedTo("redis-b"))
		w.request(request)
		w.settle()
		Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Succeeded: 1}))
	})

	It("names an instance that has gone since", func() {
		request := w.unchanged("redis-b", "cart", "other")
		w.Store.Delete(w.instance("cart"))
		Expect(w.request(request)).To(leaveOut("cart/cart", "no longer exists"))
	})

	It("calls off a run whose instance changes just before the write", func() {
		w.request(w.unchanged("redis-b", "cart"))
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.patch("cart", "spec: {replicas: 2}")
		w.react()
		w.watch("cart")
		w.settle()
		Expect(w.onRevision("redis-b")).To(BeEmpty())
		Expect(w.status("cart").History).To(ConsistOf(And(HaveField("Outcome", v1alpha1.OutcomeCancelled), say("changed since it was rendered"))))
	})

	It("takes neither our pin nor kubectl's annotation for a change", func() {
		w.edit("revision: {adopt: true}")
		w.add("new", strings.Replace(pinnedTo("redis-a"), "Manual", "Automatic", 1))
		request := w.unchanged("redis-b", "new")
		w.patch("new", "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: x}}")
		w.request(request)
		w.during(15 * time.Minute)
		Expect(w.onRevision("redis-b")).To(ConsistOf("new"))
	})

	It("is rolled back without hooks if its verification fails, and halts the revision", func() {
		w.edit(hooking(hook("unstick", "Rollback", "")))
		w.broken["redis-b"] = true
		w.request(w.unchanged("redis-b", "cart", "other"))
		w.settle()
		Expect(w.onRevision("redis-b")).To(BeEmpty())
		Expect(w.fleet().Totals.Runs).To(Equal(map[string]int64{"Upgrade/RolledBack": 1}))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
		Expect(w.written).NotTo(HaveKey("Job"))
	})

	It("is not blamed for ill health after its run", func() {
		w.request(w.unchanged("redis-b", "cart"))
		w.settle()
		w.broken["cart"] = true
		w.during(30 * time.Minute)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonUnhealthy))
		Expect(w.fleet()).To(beUnhalted())
	})

	It("does not let a wave pass whose member someone else has broken with the revision", func() {
		w.edit(firstWave(""))
		w.add("third", pinnedTo("redis-a"))
		w.patch("cart", inFirstWave)
		w.request(w.unchanged("redis-b", "third"))
		w.settle()
		w.broken["cart"] = true
		w.patch("cart", pinnedTo("redis-b"))
		w.settle()
		w.after(toSunday)
		Expect(w.onRevision("redis-b")).NotTo(ContainElement("other"))
	})

	It("gives up after three runs that were called off, and costs no other upgrade its window", func() {
		w.edit("verify: {smokeTest: {spec: {}}}")
		w.others = func() {
			for _, job := range w.list(cluster.Job) {
				w.setStatus(job, `{failed: 1, conditions: [{type: Failed, status: "True"}]}`)
			}
		}
		w.request(w.unchanged("redis-b", "cart"))
		w.during(time.Hour)
		Expect(w.status("cart")).To(And(HaveField("History", HaveLen(3)), HaveField("Setback", BeNil())))
		Expect(w.fleet().Requests[0].Progress.Failed).To(BeEquivalentTo(1))
	})

	It("is undone by a rollback, where nothing else has changed the instance", func() {
		w.edit(withK8up)
		w.request(w.unchanged("redis-b", "cart"))
		w.settle()
		w.request("{name: undo, instances: [cart/cart], rollback: {}}")
		w.settle()
		Expect(w.status("cart")).To(And(HaveField("Revision.Current", "redis-a"),
			HaveField("Blocked", ConsistOf(HaveField("Target", "redis-b")))))
	})

	It("shows in a forecast, which expects no restart", func() {
		w.broken["other"] = true // The forecast marks such an instance, which is no change of it.
		w.react()
		w.request("skip: [Health]\n" + w.unchanged("redis-b", "cart", "other"))
		runs := w.foresee(forecast.Options{For: day, Takes: forecast.Durations{Upgrade: new(10 * time.Minute)}}).Runs
		Expect(runs).To(And(HaveLen(2), HaveEach(HaveField("Outcome", v1alpha1.OutcomeSucceeded))))
		Expect(runs[1].Start).To(BeTemporally("~", runs[0].Start, 8*time.Minute))
	})

	It("shows in explain, whose way past a freeze renders anew", func() {
		w.edit(withK8up, `schedule: {always: true, freezes: [{from: "2027-03-01", until: "2027-03-02"}]}`)
		w.request(w.unchanged("redis-b", "cart"))
		Expect(w.explained().Gates).To(ContainElements(
			And(HaveField("Gate", v1alpha1.GateBackup), HaveField("Verdict", view.Skipped)),
			HaveField("Unblock", "kubectl maintenance hotfix redis cart/cart --revision redis-b --skip Freeze --reason TEXT --unchanged")))
	})

	It("still passes upTo in the command that explain offers", func() {
		w.edit("revision: {upTo: [redis-a]}", `schedule: {always: true, freezes: [{from: "2027-03-01", until: "2027-03-02"}]}`)
		w.request("skip: [Waves]\n" + w.unchanged("redis-b", "cart"))
		Expect(w.explained().Gates).To(ContainElement(HaveField("Unblock", ContainSubstring("--skip Freeze,Waves "))))
	})

	DescribeTable("is refused", func(request, why string) {
		w.edit("revision: {pinLabel: release}")
		Expect(w.refusal(request)).To(MatchError(ContainSubstring(why)))
	},
		Entry("without an instance", "hotfix: {revision: redis-b, unchanged: {}}", "lists no instance"),
		Entry("if a tool has dropped its list", "{skip: [Unchanged], hotfix: {revision: redis-b}}", "lists no instance"),
		Entry("with versions", "hotfix: {versions: [7.2.10], unchanged: {cart/cart: abcdefabcdef}}", "not with versions"),
		Entry("with a soak", "hotfix: {revision: redis-b, soak: 1h, unchanged: {cart/cart: abcdefabcdef}}", "has no soak"),
		Entry("without a fingerprint", `hotfix: {revision: redis-b, unchanged: {cart/cart: ""}}`, "12 hex digits"),
		Entry("for a value of pinLabel", "hotfix: {revision: b, unchanged: {cart/cart: abcdefabcdef}}", "needs the name of a revision"),
	)

	It("is refused where only the key of its list is left", func() {
		spec := w.oneOff("hotfix: {revision: redis-b}")
		input := spec.Pipeline[0].Input
		input.Raw = []byte(strings.Replace(string(input.Raw), `"hotfix":{`, `"hotfix":{"unchanged":null,`, 1))
		Expect(w.Run(context.Background(), spec)).Error().To(MatchError(ContainSubstring("lists no instance")))
	})

	It("covers nobody once an older function or CRD has dropped its list from the fleet", func() {
		w.patch("cart", annotation("suspend", "true"))
		w.request(w.unchanged("redis-b", "cart"))
		w.editFleet(func(s *v1alpha1.FleetStatus) { s.Requests[0].Hotfix.Unchanged, s.Requests[0].UnchangedDigest = nil, "" })
		w.unannotate("cart", "suspend")
		w.edit(`schedule: {always: true}`, "rollout: {waves: [{name: all, approval: true}]}")
		w.during(10 * time.Minute)
		Expect(w.onRevision("redis-b")).To(BeEmpty())
		Expect(w.fleet().Requests[0].Progress).To(BeZero())
	})

	It("leaves no list on the fleet once it is done, and is still known when Git applies it again", func() {
		request := w.unchanged("redis-b", "cart")
		w.request(request)
		w.settle()
		Expect(w.fleet().Requests).To(ConsistOf(And(HaveField("Hotfix.Unchanged", BeNil()), HaveField("Progress.Succeeded", BeEquivalentTo(1)))))
		Expect(w.request(request).State).To(Equal(report.Closed))
		Expect(w.refusal(w.unchanged("redis-b", "other"))).To(MatchError(ContainSubstring("a different request")))
	})

	It("has room for 5,000 instances with long names, and says how to make room for more", func() {
		large := func(name string, count int) string {
			entries := repeated(count, `"`+strings.Repeat("n", 30)+"/"+strings.Repeat("i", 25)+`%04d": "abcdefabcdef"`)
			return "{name: " + name + ", hotfix: {revision: redis-b, unchanged: {" + strings.Join(entries, ",") + "}}}"
		}
		Expect(w.refusal(large("huge", 5001))).To(MatchError(ContainSubstring("at most 5000 instances")))
		Expect(w.request(large("first", 5000)).LeftOut).To(Equal(5000))
		Expect(w.fleetBytes()).To(BeNumerically("<", 400<<10))
		Expect(w.refusal(large("second", 5000))).To(MatchError(ContainSubstring("kubectl maintenance cancel redis first")))
		w.request("{name: plain, hotfix: {revision: redis-b}}")
		w.decide("cancel: [first]")
		Expect(w.request(large("second", 5000)).State).To(Equal(report.Stored))
	})
})

var _ = DescribeTable("An unchanged hotfix of claims", func(edit, why string) {
	w := newRevisionWorld()
	const pin = "compositionUpdatePolicy: Manual, compositionRef: {name: redis}, compositionRevisionRef: {name: redis-a}"
	w.Store.Put(parse(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition,
  metadata: {name: xredises.db.example.org},
  spec: {group: db.example.org, names: {kind: XRedis}, claimNames: {kind: Redis}}}`))
	w.add("cart", "spec: {resourceRef: {name: cart-x}, "+pin+"}", "metadata: {annotations: {example.k8s.io/note: x}}")
	composite := parse(`{apiVersion: db.example.org/v1, kind: XRedis, metadata: {name: cart-x},
  spec: {version: 7.2.8, replicas: 1, ownField: x, claimRef: {namespace: cart, name: cart}, %s}}`, pin)
	w.reconcile(composite)
	w.settle()
	rendered := cluster.Fingerprint(Must(w.Store.Get(cluster.TypeOf(composite), "", "cart-x")))
	w.patch("cart", edit)
	out := w.request(fmt.Sprintf("hotfix: {revision: redis-b, unchanged: {cart/cart: %q}}", rendered))
	if why != "" {
		Expect(out).To(leaveOut("cart/cart", why))
		return
	}
	w.during(5 * time.Minute)
	Expect(w.onRevision("redis-b")).To(ConsistOf("cart"))
},
	Entry("goes by the composite", "{}", ""),
	Entry("leaves out a claim with a new value", "spec: {replicas: 2}", "has not reached the composite"),
	Entry("leaves out a claim with a new label", "metadata: {labels: {tier: gold}}", "has not reached the composite"),
	Entry("leaves out a claim that Crossplane has yet to read", "spec: {compositeDeletePolicy: Foreground}", "has not reached the composite"),
)
