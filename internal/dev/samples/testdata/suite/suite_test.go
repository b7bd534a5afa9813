// This suite compiles only in the overlay of the spec in internal/dev/samples, which adds the samples and the world.
package functions_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "the product with the samples")
}

// dryTick runs a tick on a copy, as the CLI does.
func (w *world) dryTick() (*runner.Store, *plan.Plan) {
	GinkgoHelper()
	store := runner.NewStore(w.Store.Now, func(t v1alpha1.TypeRef) ([]*cluster.Object, error) { return w.Store.List(t, "", nil) })
	steps := functions.New(functions.Options{Now: store.Now})
	return store, Must(runner.DryTick(context.Background(), steps, runner.Runner{Store: store}, w.policy()))
}

var _ = Describe("The sample gate", func() {
	const (
		inTest = "metadata: {labels: {env: test}}"
		waves  = "rollout: {maxConcurrent: 100%, waves: [{name: test, selector: {matchLabels: {env: test}}, soak: 1h}, {name: rest}]}"
	)
	ownWindow := annotation("window", "Mon 12:00+8h")
	beHeld := And(wait("NoTicket"), HaveField("Version.Current", "7.2.8"))
	stallOn := func(name string) OmegaMatcher {
		return And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say(name))
	}

	It("lets a wave go on that has other proof", func() {
		w := newWorld(waves)
		w.add("bank", inTest, ownWindow)
		w.add("test", inTest)
		w.add("prod")
		w.settle()
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonEarlierWave))
		w.after(time.Hour)
		Expect(w.status("prod")).To(beUpToDateOn("7.2.10"))
		Expect(w.status("bank")).To(beHeld)
		Expect(w.fleet().Reason).To(BeEmpty())
	})

	It("stalls a wave that has no other proof, and the fleet names the instance", func() {
		w := newWorld(waves)
		w.add("bank", inTest, ownWindow)
		w.add("prod")
		w.settle()
		w.after(2 * time.Hour)
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonEarlierWave))
		Expect(w.fleet()).To(stallOn("bank/bank"))
	})

	It("keeps a primary behind the replica that it holds, and the fleet names the replica", func() {
		w := newWorld(`rollout: {maxConcurrent: 100%, spread: [{name: pair, by: "'pair'", order: "instance.spec.role == 'replica' ? 0 : 1"}]}`)
		w.add("replica", "spec: {role: replica}", ownWindow)
		w.add("primary", "spec: {role: primary}")
		w.settle()
		Expect(w.status("replica")).To(beHeld)
		Expect(w.status("primary")).To(And(wait(v1alpha1.ReasonEarlierInGroup), HaveField("Version.Current", "7.2.8")))
		Expect(w.fleet()).To(stallOn("replica/replica"))
	})

	It("has a line in explain, ahead of the window", func() {
		w := newWorld()
		w.add("bank", annotation("window", "Thu 12:00+8h"))
		w.add("cart")
		_, p := w.dryTick()
		verdicts := map[string][]string{}
		for _, item := range p.Items {
			for _, gate := range view.Explain(p, w.policy(), item).Gates {
				if gate.Gate == "Ticket" || gate.Gate == v1alpha1.GateWindow {
					verdicts[item.Name] = append(verdicts[item.Name], string(gate.Gate)+" "+string(gate.Verdict)+" "+string(gate.Reason))
				}
			}
		}
		Expect(verdicts).To(Equal(map[string][]string{
			"bank": {"Ticket Hold NoTicket", "Window Hold WindowClosed"},
			"cart": {"Ticket Pass ", "Window Pass "},
		}))
	})

	It("has a forecast list the instance as never upgraded", func() {
		w := newWorld()
		w.add("bank", ownWindow)
		w.add("cart")
		store, start := w.dryTick()
		steps := functions.New(functions.Options{Now: store.Now})
		f := Must(forecast.Make(context.Background(), steps, runner.Runner{Store: store}, w.policy(), start, forecast.Options{For: 14 * day}))
		Expect(f.Runs).To(HaveExactElements(HaveField("Instance", "cart/cart")))
		Expect(f.Never).To(HaveExactElements(And(HaveField("Instance", "bank/bank"), HaveField("Reason", BeEquivalentTo("NoTicket")))))
		Expect(f.Later).To(BeEmpty())
	})

	It("is asked again before the write", func() {
		w := newWorld("backup: {k8up: {}}")
		w.add("bank")
		w.until("bank", beIn(v1alpha1.PhaseBackingUp))
		w.patch("bank", ownWindow)
		w.settle()
		Expect(w.status("bank")).To(And(beHeld, haveOutcomes(v1alpha1.OutcomeCancelled)))
	})

	DescribeTable("and a hotfix", func(skip string, want OmegaMatcher) {
		w := newWorld()
		w.add("bank", ownWindow)
		w.settle()
		w.request("{hotfix: {versions: [7.2.10]}, skip: [" + skip + "]}")
		w.settle()
		Expect(w.status("bank")).To(want)
	}, Entry("that skips it", "Ticket", beUpToDateOn("7.2.10")), Entry("that skips another gate", "Window", beHeld))
})

var _ = It("The sample kind waits for its window, takes a slot, runs the hooks, backs up and verifies, once", func() {
	w := newWorld(`schedule: {windows: ["Mon 12:00+2h", "Wed 12:00+2h"]}`, "backup: {k8up: {}}",
		"hooks: [{name: drain, when: Before, job: {spec: {}}}]")
	w.others = func() {
		for _, job := range w.list(cluster.Job) {
			if job.Object["status"] == nil {
				job.Object["status"] = parse(`conditions: [{type: Complete, status: "True"}]`).Object
				w.Store.Put(job)
			}
		}
	}
	w.add("cart")
	w.settle()
	upgrade := w.status("cart").LastBackup

	w.after(8 * day)
	Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), HaveField("History", HaveLen(1))))

	w.now = monday.Add(9 * day)
	w.until("cart", beIn(v1alpha1.PhaseVerifying))
	Expect(w.fleet().Slots).To(HaveExactElements(HaveField("Kind", BeEquivalentTo("Checkup"))))
	Expect(w.status("cart").Run.Hooks).To(HaveExactElements(HaveField("State", v1alpha1.HookSucceeded)))
	w.settle()
	Expect(w.status("cart").History[0]).To(And(HaveField("Kind", BeEquivalentTo("Checkup")),
		HaveField("Backup.Name", Not(Equal(upgrade.Name)))))

	w.after(5 * day)
	Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded)))
})

var _ = It("The sample stage comes before the write", func() {
	w := newWorld()
	w.add("cart")
	w.until("cart", say("waiting for connections to drain"))
	Expect(w.version("cart")).To(Equal("7.2.8"))
	w.settle()
	Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
})
