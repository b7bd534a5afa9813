package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("A restore in place", func() {
	var w *world
	replicas := func() any { return cluster.Field(w.instance("cart"), "spec", "replicas") }
	reach := func(step v1alpha1.RestoreStep) {
		GinkgoHelper()
		w.until("cart", Satisfy(func(s v1alpha1.RecordStatus) bool {
			return s.Run != nil && s.Run.Restore != nil && s.Run.Restore.Step == step
		}))
	}
	BeforeEach(func() {
		w = newWorld(withStop, "suspendWhen: null")
		w.add("cart")
		w.settle()
		w.request(w.namingBackup("cart", "{instances: [cart/cart], restore: {confirm: cart}}"))
	})

	DescribeTable("keeps the value that someone gives the stop field", func(step v1alpha1.RestoreStep) {
		reach(step)
		w.patch("cart", "spec: {replicas: 3}")
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
		Expect(replicas()).To(BeEquivalentTo(3))
	},
		Entry("just before the stop", v1alpha1.RestoreStopping),
		Entry("just before the start", v1alpha1.RestoreStarting),
	)

	DescribeTable("keeps later waves waiting while it has stopped the only member of the first", func(target string) {
		reach(v1alpha1.RestoreCopying)
		w.k8up = func(*cluster.Object) {}
		w.patch("cart", inTest)
		w.add("prod")
		w.edit(offering(target), testThenRest("", ""), `suspendWhen: [{reason: asleep, expression: "instance.spec.replicas == 0"}]`)
		w.during(5 * time.Minute)
		waitForIt := And(wait(v1alpha1.ReasonEarlierWave), say("has not finished"))
		Expect(w.status("prod")).To(waitForIt)

		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space left") }
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed))
		Expect(w.status("cart")).To(say("If it is started by hand, it may serve damaged data"))
		Expect(w.status("prod")).To(waitForIt)
	}, Entry("which has the target", "7.2.10"), Entry("which lacks the target", "7.2.11"))

	It("is not run again after the loss of its record, which then says what may have happened", func() {
		reach(v1alpha1.RestoreCopying)
		w.tick()
		w.Store.Delete(w.list(cluster.Record)[0])
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("may be stopped")))
		Expect(w.written).To(HaveKeyWithValue("Restore", 1))

		w.request(fmt.Sprintf("{name: again, instances: [cart/cart], skip: [Backup], restore: {confirm: cart, backup: %s}}", w.list(policy.K8upBackup)[0].GetName()))
		w.settle()
		Expect(w.status("cart").History[0]).To(say("set that field, and restore again"))
	})

	It("that has left the service stopped stays Failed through a retry, also once the policy has no backup", func() {
		reach(v1alpha1.RestoreCopying)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space left") }
		w.settle()
		w.edit("backup: null")
		w.decide("retry: [{at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed))
		w.patch("cart", "spec: {replicas: 1}")
		w.after(time.Hour)
		w.after(time.Hour)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUpToDate))
	})

	DescribeTable("that has left the service stopped stays Failed after a change of its version", func(broken bool) {
		reach(v1alpha1.RestoreCopying)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space left") }
		w.settle()
		w.broken["7.2.11"] = broken
		w.patch("cart", "spec: {version: 7.2.11}")
		w.settle()
		Expect(w.status("cart").History[0].Kind).To(Equal(v1alpha1.RunExternal))
		clear(w.broken)
		for range 10 {
			w.tick()
		}
		Expect(replicas()).To(BeEquivalentTo(0))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("may be stopped")))
	},
		Entry("that passes", false),
		Entry("that fails", true),
	)
})

var _ = It("A backup is labelled with its version, and a restore onto another warns of that first", func() {
	w := newWorld(withStop)
	w.add("cart")
	w.settle()
	taken := w.list(policy.K8upBackup)[0]
	Expect(taken.GetLabels()).To(HaveKeyWithValue(v1alpha1.AnnotationVersion, "7.2.8"))
	const warning = "was taken on 7.2.8, but the instance has 7.2.10"
	Expect(w.request(w.namingBackup("cart", "{instances: [cart/cart], restore: {confirm: cart}}")).Warning).To(ContainSubstring(warning))
	w.settle()
	Expect(w.status("cart").History[0]).To(And(HaveField("Note", ContainSubstring(warning)),
		HaveField("RestoredFrom.Name", taken.GetName()), HaveField("Backup.Version", "7.2.10"), HaveField("Backup.Name", Not(Equal(taken.GetName())))))
	Expect(Must(w.Store.Get(policy.K8upBackup, "cart", taken.GetName()))).To(Equal(taken))
})
