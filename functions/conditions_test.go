package functions_test

import (
	"encoding/json"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (w *world) fleetObject() *cluster.Object { return Must(w.Store.Get(cluster.Fleet, "", "redis")) }
func (w *world) recordObject(name string) *cluster.Object {
	return Must(w.Store.Get(cluster.Record, name, "redis."+name))
}

// seenAs is what kstatus makes of an object, with the condition UpToDate if kubectl wait would find that.
func seenAs(o *cluster.Object) string {
	GinkgoHelper()
	status := Must(cluster.As[struct {
		Status v1alpha1.Conditioned `json:"status"`
	}](o)).Status
	Expect(validation.ValidateConditions(status.Conditions, nil)).To(BeEmpty())
	seen := string(Must(kstatus.Compute(o)).Status)
	if c, _ := cluster.ConditionOf(o, v1alpha1.ConditionUpToDate); c.True() && !c.Stale(o) {
		seen += " UpToDate"
	}
	return seen
}

// follow lists how the record of cart and the fleet are seen through some ticks and watches, without repeats.
func (w *world) follow(ticks int) (record, fleet []string) {
	for range ticks {
		for _, operate := range []func() int{w.tick, func() int { return w.watch("cart") }} {
			operate()
			record, fleet = append(record, seenAs(w.recordObject("cart"))), append(fleet, seenAs(w.fleetObject()))
		}
	}
	return slices.Compact(record), slices.Compact(fleet)
}

var _ = Describe("The conditions of a record and a fleet", func() {
	It("tell waiting, working and done apart, and do not flap between ticks and watches", func() {
		w := newWorld(`schedule: {windows: ["12:05+2h"]}`)
		w.add("cart")
		record, fleet := w.follow(20)
		Expect(record).To(Equal([]string{"Current", "InProgress", "Current UpToDate"}))
		Expect(fleet).To(Equal(record))
		w.expectQuiet()
	})

	DescribeTable("tell who is broken", func(spec, patch, broken, ofRecord, ofFleet string) {
		w := newWorld(spec)
		w.add("cart", patch)
		w.broken[broken] = true
		w.settle()
		Expect([]string{seenAs(w.recordObject("cart")), seenAs(w.fleetObject())}).To(Equal([]string{ofRecord, ofFleet}))
		w.expectQuiet()
	},
		Entry("both, after a failed upgrade", "onFailure: Halt", "{}", "7.2.10", "Failed", "Failed"),
		Entry("both, after a rollback", "{}", "{}", "7.2.10", "Failed", "Failed"),
		Entry("only the record, for a tenant's mistake", "{}", annotation("window", "soon"), "none", "Failed", "Current"),
		Entry("only the fleet, for a halt", "rollout: {halt: [{target: 7.2.10, reason: slow}]}", "{}", "none", "Current", "Failed"),
		Entry("neither, for an approval", "rollout: {waves: [{name: all, approval: true}]}", "{}", "none", "Current", "Current"),
		Entry("neither, for a suspension", "{}", annotation("suspend", "true"), "none", "Current", "Current"))

	It("say that a run stands still with its policy", func() {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		spec := w.tickSpec()
		w.Store.Delete(Must(w.Store.Get(cluster.Policy, "", "redis")))
		w.tickWith(spec, 2)
		Expect([]string{seenAs(w.recordObject("cart")), seenAs(w.fleetObject())}).To(HaveEach("Failed"))
		Expect(w.apply(spec).Writes).To(BeEmpty())
	})

	It("stay as they are through a scheduled backup", func() {
		w := newWorld("backup: {k8up: {}, every: 1d}")
		w.add("cart")
		w.settle()
		backups := w.written["Backup"]
		w.now = w.now.Add(2 * day)
		record, fleet := w.follow(8)
		Expect(w.written["Backup"]).To(Equal(backups + 1))
		Expect(slices.Concat(record, fleet)).To(HaveEach("Current UpToDate"))
	})

	It("are not UpToDate through a scheduled backup once there is something to take", func() {
		w := newWorld("backup: {k8up: {}, every: 1d}")
		w.add("cart")
		w.settle()
		w.now, w.k8up = w.now.Add(2*day), func(*cluster.Object) {}
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.edit(offering("7.2.11"))
		record, fleet := w.follow(3)
		Expect(slices.Concat(record, fleet)).To(Equal([]string{"Current", "Current"}), "%+v", w.status("cart").Version)
		Expect(w.tick() + w.watch("cart")).To(BeZero())
	})

	It("are stale from a decision or a request until a tick has seen it", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		w.decide("approve: [{target: 7.2.10}]")
		w.watch("cart")
		Expect(seenAs(w.fleetObject())).To(Equal("InProgress"))
		Expect([]int{w.tick(), w.tick()}).To(Equal([]int{1, 0}))
		Expect(seenAs(w.fleetObject())).To(Equal("Current UpToDate"))
		w.request("rollback: {target: 7.2.10}")
		Expect(seenAs(w.fleetObject())).To(Equal("InProgress"))
	})

	DescribeTable("catch up with an object that is back from a dump", func(behind int64) {
		w := newWorld()
		w.add("cart")
		w.settle()
		for _, o := range []*cluster.Object{w.fleetObject(), w.recordObject("cart")} {
			o.SetGeneration(o.GetGeneration() - behind)
			w.Store.Add(o)
		}
		w.settle()
		Expect([]string{seenAs(w.recordObject("cart")), seenAs(w.fleetObject())}).To(HaveEach("Current UpToDate"))
	}, Entry("by many generations", int64(3)), Entry("by the one that its next write would have", int64(1)))

	It("are given to what the last release has stored", func() {
		w, _ := openStored("../released-39f5d70")
		w.during(2 * time.Minute)
		for _, record := range w.list(cluster.Record) {
			Expect(cluster.ConditionTypes(record)).To(ContainElement(v1alpha1.ConditionReady), record.GetName())
		}
	})

	It("hold nothing but the record's own reason, in few bytes", func() {
		w := newWorld("rollout: {maxConcurrent: 1}", "onFailure: Halt")
		w.add("cart")
		w.add("other")
		w.broken["7.2.10"] = true
		w.settle()
		for name, other := range map[string]string{"cart": "other", "other": "cart"} {
			encoded := string(Must(json.Marshal(w.status(name).Conditions)))
			Expect(encoded).NotTo(ContainSubstring(other))
			Expect(len(encoded)).To(BeNumerically("<", 600))
			Expect(w.status(name).Conditions).To(HaveEach(HaveField("Reason", string(w.status(name).Reason))))
		}
	})

	It("have a reason that the API server accepts, whatever a foreign step says", func() {
		status := &v1alpha1.RecordStatus{Phase: v1alpha1.PhaseWaiting, Reason: "no ticket!"}
		Expect(plan.StandingOf(status).Show(status.Conditioned, 1, monday).Conditions).To(ContainElement(
			And(HaveField("Type", v1alpha1.ConditionReady), HaveField("Status", metav1.ConditionTrue), HaveField("Reason", "Held"))))
	})
})
