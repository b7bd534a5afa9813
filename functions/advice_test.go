package functions_test

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// explain runs the command that an instance's record must offer. It returns the record's status with, for its message,
// the message and the commands that explain prints for the platform team, a line for each.
func (w *world) explain(name string) v1alpha1.RecordStatus {
	GinkgoHelper()
	Expect(w.status(name)).To(say("run: kubectl maintenance explain redis " + name + "/" + name))
	cli := functions.New(functions.Options{Now: func() time.Time { return w.now }, Preview: true})
	p := Must(runner.DryTick(context.Background(), cli, w.Runner, w.policy()))
	e := view.Explain(p, w.policy(), p.Items[slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.Name == name })])
	lines := []string{e.Message}
	for _, offer := range e.Offers {
		lines = append(lines, offer.String())
	}
	for _, gate := range e.Gates {
		if gate.Unblock != "" {
			lines = append(lines, gate.Unblock)
		}
	}
	status := w.status(name)
	status.Message = strings.Join(lines, "\n") + "\n"
	return status
}

var _ = Describe("A message for someone who has just been paged", func() {
	It("of a failed rollback says what has happened and the safest step, and leaves the rest to explain", func() {
		w := newWorld(withStop)
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.broken["7.2.8"], w.broken["7.2.10"] = true, true
		w.settle()
		Expect(strings.Split(w.status("cart").Message, ". ")).To(HaveExactElements(
			"The upgrade to 7.2.10 failed, and the instance is still unhealthy after the rollback to 7.2.8",
			MatchRegexp(`^7.2.10 failed verification: after \w+, Ready is False$`),
			MatchRegexp(`^7.2.8 failed it too: after \w+, Ready is False$`),
			"The platform team should first look for a pod that is stuck on 7.2.10, and delete it",
			"To see the details, run: kubectl maintenance explain redis cart/cart"))
		Expect(CommandsIn(w.explain("cart").Message)).To(HaveExactElements(ContainSubstring(" restore "), ContainSubstring(" hotfix ")))
		Expect(w.explain("cart")).To(say("and lose all that was written since that backup"))
	})

	It("of a halt offers a look first, and offers a tenant no way to lift it", func() {
		w := newWorld("rollout: {maxConcurrent: 1}")
		w.broken["7.2.10"] = true
		w.add("cart")
		w.settle()
		w.add("other")
		w.settle()
		Expect(w.fleet().Message).To(HavePrefix("7.2.10 is halted, because it failed on cart/cart."))
		for _, message := range []string{w.fleet().Message, w.explain("other").Message} {
			Expect(CommandsIn(message)[:2]).To(HaveExactElements(
				"kubectl maintenance history redis", "kubectl maintenance rollout resume redis 7.2.10"))
			Expect(message).To(ContainSubstring("only if the release is not at fault"))
		}
		Expect(CommandsIn(w.status("other").Message)).To(HaveExactElements("kubectl maintenance explain redis other/other"))
	})

	DescribeTable("of a paused instance offers to remove the annotation only where that ends the pause", func(patch string, commands int) {
		w := newWorld()
		w.add("cart")
		w.broken["7.2.10"] = true
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", patch)
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed))
		Expect(w.status("cart")).To(say("The rollback is not tried again by itself"))
		Expect(CommandsIn(w.status("cart").Message)).To(HaveLen(commands))
	},
		Entry(nil, "metadata: {annotations: {crossplane.io/paused: 'true'}}", 2),
		Entry(nil, "spec: {managementPolicies: [Observe]}", 1))

	It("of a run that waits for its last hook begins with what has gone wrong", func() {
		w := newWorld(hooking(hook("drain", "Before", ""), hook("undrain", "Finally", "")))
		w.add("cart")
		w.until("cart", say(`waiting for the hook "drain"`))
		w.tick()
		for _, job := range w.list(cluster.Job) {
			w.setStatus(job, jobFailed)
		}
		w.until("cart", say(`waiting for the hook "undrain"`))
		Expect(w.status("cart").Message).To(HavePrefix(`The hook "drain" has failed`))
	})

	It("of a wait for an approval has the command on the fleet, in its news and in explain, and not on the record", func() {
		w := newWorld("rollout: {waves: [{name: all, approval: true}]}")
		w.add("cart")
		w.settle()
		approve := say("run: kubectl maintenance rollout approve redis 7.2.10")
		Expect(w.fleet()).To(And(approve, HaveField("News", ContainElement(approve))))
		Expect(w.explain("cart")).To(approve)
		Expect(w.status("cart")).To(And(say("The platform team can approve it"), Not(approve)))
	})
})
