package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func inStep(step v1alpha1.RehearsalStep) OmegaMatcher {
	return HaveField("Rehearsal", And(Not(BeNil()), HaveField("Step", step)))
}

var _ = Describe("A rehearsal", func() {
	DescribeTable("does not pass on a copy", func(value string, path []string, outcome v1alpha1.RehearsalOutcome, cause string) {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.until("cart", inStep(v1alpha1.RehearsalVerifying))
		copied := s.copies()[0]
		cluster.Set(copied, value, path...)
		s.Store.Put(copied)
		s.until("cart", HaveField("Rehearsal", BeNil()))
		s.tick()
		Expect(s.status("cart")).To(And(rehearsed(outcome), wait(v1alpha1.ReasonRehearsalFailed), say(cause)))
	},
		Entry("that is back on the old version", "7.2.8", []string{"spec", "version"}, v1alpha1.RehearsalCopyFailed, "someone changed"),
		Entry("that has lost its data", "none", []string{"status", "restoredFrom"}, v1alpha1.RehearsalUpgradeFailed, "restored is false"),
	)

	It("writes a version that is in a label", func() {
		s := newStage(strings.Replace(rehearsing(""), "copy: {", `copy: {metadata: {labels: {release: "${current.version}"}}, `, 1),
			"version: {fieldPath: metadata.labels.release, source: {list: [{version: 7.2.8}, {version: 7.2.10}]}}")
		s.add("cart", "metadata: {labels: {release: 7.2.8}}")
		s.during(25 * time.Minute)
		Expect(s.status("cart")).To(rehearsed(v1alpha1.RehearsalPassed))
		Expect(s.instance("cart").GetLabels()).To(HaveKeyWithValue("release", "7.2.10"))
	})

	It("takes no notice of a field that the copy is not made from", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		for i := range 30 {
			s.patch("cart", fmt.Sprintf("spec: {replicas: %d}", 1+i))
			s.react()
			s.tick()
		}
		Expect(s.version("cart")).To(Equal("7.2.10"))
		Expect(s.events("cart")).NotTo(ContainElement("MaintenanceRehearsalCancelled"))
	})

	It("is tried ever more slowly while the backup store is down, and at once after a retry", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		working := s.k8up
		s.k8up = func(o *cluster.Object) { s.complete(o, "Failed", "no store") }
		for i, pause := range []time.Duration{15 * time.Minute, 30 * time.Minute, time.Hour} {
			s.until("cart", HaveField("RehearsalSetback", And(Not(BeNil()), HaveField("Count", BeEquivalentTo(i+1)))))
			failedAt := s.status("cart").RehearsalSetback.At
			s.now = failedAt.Add(pause - 4*time.Minute)
			s.during(3 * time.Minute)
			Expect(s.status("cart")).To(And(wait(v1alpha1.ReasonRehearsalFailed), HaveField("Rehearsal", BeNil()),
				say("tried again from "+text.Time(failedAt.Add(pause)))))
		}
		s.until("cart", HaveField("RehearsalSetback.Count", BeEquivalentTo(4)))
		s.k8up = working
		s.decide("retry: [{at: %q}]", text.Time(s.now))
		s.during(35 * time.Minute)
		Expect(s.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("RehearsalSetback", BeNil())))
	})

	It("whose backup did not restore is tried again once its copy has gone", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.damaged["cart"] = true
		s.rest()
		s.damaged["cart"], s.now = false, s.now.Add(day)
		s.rest()
		Expect(s.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	DescribeTable("goes on for an instance whose copy is always deleted, and the fleet says who must act", func(urgency string, tries int) {
		s := newStage(rehearsing(""), urgency)
		s.add("cart")
		for range tries {
			s.until("cart", inStep(v1alpha1.RehearsalApplying))
			s.Store.Delete(s.copies()[0])
			s.during(2 * time.Minute)
			silent := s.fleet().Reason == ""
			Expect(silent).To(Equal(s.status("cart").RehearsalSetback.Count < 3))
			s.now = s.now.Add(time.Hour)
		}
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("cart/cart"), say("The platform team must")))
		Expect(s.version("cart")).To(Equal("7.2.8"))
		s.during(35 * time.Minute)
		Expect([]any{s.version("cart"), s.fleet().Reason}).To(Equal([]any{"7.2.10", v1alpha1.Reason("")}))
	}, Entry("with a deadline", advising(flaw, ""), 4), Entry("after maxDeferral", "schedule: {always: true, maxDeferral: 1h}", 3))

	It("is refused by the tick if the copy would have the original's volume", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		tick := s.tickSpec()
		s.edit(`rehearsal: {copy: {spec: {volume: "${instance.metadata.name}"}}}`)
		s.apply(tick)
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonInvalidPolicy), say("gives the copy the original's name")))
	})

	It("serves every drill that was asked for before it began", func() {
		s := newStage(rehearsing(""), offering("7.2.8", "8.0.1"))
		s.add("cart")
		s.allergic["cart"] = true
		s.settle()
		for i := range 7 {
			s.request(fmt.Sprintf("{name: drill-%d, rehearse: {}}", i))
		}
		s.request("{name: major, rehearse: {version: '8'}}")
		s.until("cart", inStep(v1alpha1.RehearsalRestoring))
		s.request("{name: late, rehearse: {}}")
		s.rest()
		Expect(s.fleet().Requests).To(HaveEach(HaveField("Finished", true)))
		Expect(s.fleet().Requests[:7]).To(HaveEach(HaveField("Progress", v1alpha1.RequestProgress{Succeeded: 1})))
		Expect(s.fleet().Requests[7].Progress).To(Equal(v1alpha1.RequestProgress{Failed: 1}))
		Expect(s.written).To(HaveKeyWithValue("Backup", 2))
	})

	It("keeps the results of open requests, however many they are", func() {
		s := newStage(rehearsing(""), offering("7.2.8"))
		s.add("cart")
		s.add("asleep", annotation("suspend", "true"))
		s.settle()
		for i := range 8 {
			s.request(fmt.Sprintf("{name: drill-%d, rehearse: {}}", i))
			s.during(10 * time.Minute)
		}
		Expect(s.fleet().Requests).To(HaveEach(HaveField("Progress", v1alpha1.RequestProgress{Succeeded: 1, Held: 1})))
		Expect(s.written).To(HaveKeyWithValue("Backup", 8))
	})

	It("lets a kept copy go whose slot makes way", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.allergic["cart"] = true
		s.rest()
		Expect(s.copies()).To(HaveLen(1))
		fleet, status := s.list(cluster.Fleet)[0], s.fleet()
		status.Rehearsals[0].MakesWay = true
		Expect(cluster.SetJSON(fleet, "status", status)).To(Succeed())
		s.Store.Put(fleet)
		s.during(3 * time.Minute)
		Expect(s.copies()).To(BeEmpty())
	})
})
