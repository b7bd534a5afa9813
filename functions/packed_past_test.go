package functions_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/packed"
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// upgradeWeekly goes through the patch releases from one to another.
func (w *world) upgradeWeekly(from, to int) {
	GinkgoHelper()
	for patch := from; patch <= to; patch++ {
		w.now = w.now.Add(8 * day)
		w.edit(offering(fmt.Sprint("7.2.", patch)))
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn(fmt.Sprint("7.2.", patch)))
	}
}

var _ = Describe("A record's past", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld()
		w.add("cart")
		w.upgradeWeekly(11, 12)
	})

	It("adds no field to the record as it fills", func() {
		early := cluster.CountFields(w.recordObject("cart").Object["status"])
		w.upgradeWeekly(13, 22)
		Expect(w.status("cart").History).To(HaveLen(plan.MaxHistory))
		Expect(cluster.CountFields(w.recordObject("cart").Object["status"])).To(Equal(early))
	})

	It("shows how the newest run has ended to those who do not unpack it", func() {
		newest := w.status("cart").History[0]
		Expect(cluster.Field(w.recordObject("cart"), "status", "history")).To(HaveExactElements(And(
			HaveKeyWithValue("id", newest.ID), HaveKeyWithValue("outcome", "Succeeded"), HaveKeyWithValue("message", newest.Message))))
	})

	It("is whole for a Go program, and for base64 and gunzip", func() {
		var list v1alpha1.MaintenanceRecordList
		Expect(json.Unmarshal(fmt.Appendf(nil, `{"items": [%s]}`, Must(w.recordObject("cart").MarshalJSON())), &list)).To(Succeed())
		status := list.Items[0].Status
		history := status.History
		Expect(status).To(And(HaveField("LastChange.To.Version", "7.2.12"), HaveField("News", Not(BeEmpty()))))
		Expect(history).To(HaveExactElements(HaveField("To.Version", "7.2.12"), HaveField("To.Version", "7.2.11")))
		shell := exec.Command("sh", "-c", "base64 -d | gunzip")
		shell.Stdin = strings.NewReader(cluster.String(w.recordObject("cart"), "status", "packed"))
		Expect(shell.Output()).To(MatchJSON(Must(json.Marshal(
			v1alpha1.RecordStatus{History: history, LastChange: status.LastChange, EarlierUpgrades: status.EarlierUpgrades, News: status.News}))))
	})

	DescribeTable("that is damaged holds its own instance, is not overwritten, and names the cure", func(damaged string) {
		w.add("shop")
		record := w.recordObject("cart").DeepCopy()
		cluster.Set(record, damaged, "status", "packed")
		w.Store.Put(record)
		w.edit(offering("7.2.13"))
		Expect(w.apply(w.tickSpec()).Warnings).To(HaveExactElements(And(
			ContainSubstring("cart/redis.cart"), ContainSubstring("status.packed is damaged"), ContainSubstring("remove that field"))))
		w.settle()
		Expect([]string{w.version("cart"), w.version("shop")}).To(HaveExactElements("7.2.12", "7.2.13"))
		Expect(cluster.String(w.recordObject("cart"), "status", "packed")).To(Equal(damaged))

		record = w.recordObject("cart").DeepCopy()
		cluster.Set(record, "", "status", "packed")
		w.Store.Put(record)
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.13"), haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded)))
	},
		Entry("with plain text", "no base64"),
		Entry("with its end cut off", Must(packed.Encode(v1alpha1.RecordStatus{History: []v1alpha1.PastRun{{Message: "upgraded"}}}))[:40]),
		Entry("with more than any record can hold", Must(packed.Encode(v1alpha1.RecordStatus{Message: strings.Repeat("a", 5<<20)}))),
	)
})

var _ = Describe("A record whose past is damaged", func() {
	const team, other = "team-000", "team-001"
	const addon = "version: {fieldPath: spec.addon, source: {list: [{version: 1.0.0}, {version: 1.0.1}]}}"
	var c *crowd
	// damageAfter gives the team's instance a run that does not end well.
	damageAfter := func(ticks int, phase v1alpha1.Phase) {
		GinkgoHelper()
		c.makeOperations()
		c.tickEach(2, team)
		c.frozen[team] = true
		c.tickEach(ticks, team)
		Expect(c.recordUnder(team, team)).To(beIn(phase))
		record := Must(c.Store.Get(cluster.Record, team, names.Record(team, team))).DeepCopy()
		cluster.Set(record, "no base64", "status", "packed")
		c.Store.Put(record)
		c.frozen[team] = false
		c.react()
	}
	BeforeEach(func() {
		c = newCrowd(2)
		c.addTo(team, "spec: {addon: 1.0.0}")
	})

	DescribeTable("still holds another policy", func(ticks int, phase v1alpha1.Phase) {
		damageAfter(ticks, phase)
		c.Store.Delete(Must(c.Store.Get(cluster.Fleet, "", team)))
		c.putPolicy(other, team, addon)
		c.makeOperations()
		c.tickEach(4, other)
		Expect(c.recordUnder(other, team)).To(wait(v1alpha1.ReasonInstanceBusy))
	},
		Entry("by its run", 3, v1alpha1.PhaseVerifying),
		Entry("by its failure", 20, v1alpha1.PhaseFailed),
	)

	It("still holds the group of a calendar", func() {
		c.addTo(other)
		c.calendar("all", `spread: [{name: site, by: "'one'"}]`)
		damageAfter(3, v1alpha1.PhaseVerifying)
		c.Store.Delete(Must(c.Store.Get(cluster.Fleet, "", team)))
		c.tickEach(4, other)
		Expect(c.recordUnder(other, other)).To(wait(v1alpha1.ReasonGroupBusy))
	})

	It("keeps the slot of an instance that has lost its label", func() {
		damageAfter(3, v1alpha1.PhaseVerifying)
		c.patch(team, "metadata: {labels: {team: none}}")
		c.tickEach(4, team)
		Expect(cluster.Field(Must(c.Store.Get(cluster.Fleet, "", team)), "status", "slots")).To(HaveLen(1))
	})
})
