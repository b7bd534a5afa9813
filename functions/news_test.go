package functions_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("The notice", func() {
	const weeknights = `schedule: {windows: ["Mon-Fri 22:00-23:00"], notice: 72h}`

	It("names the first window after it, and starts nothing before", func() {
		w := newWorld(weeknights)
		w.add("a")
		w.settle()
		Expect(w.status("a")).To(And(wait(v1alpha1.ReasonNoticePeriod), haveNextWindow("2027-03-04T22:00:00Z")))
		Expect(w.status("a").News).To(HaveExactElements(HaveField("Message", "the upgrade from 7.2.8 to 7.2.10 starts at 2027-03-04T22:00:00Z at the earliest")))
		for range 3 {
			w.now = w.now.Truncate(day).Add(22 * time.Hour)
			Expect(w.tick()).To(BeZero())
			w.now = w.now.Add(3 * time.Hour)
		}
		w.after(21 * time.Hour)
		Expect(w.status("a")).To(And(beUpToDateOn("7.2.10"), HaveField("Announced", BeEmpty())))
		Expect(w.events("a")).To(ConsistOf("MaintenanceAnnounced", "MaintenanceStarted", "MaintenanceSucceeded"))
	})

	It("lets an announced version go while a newer one waits for its own notice", func() {
		w := newWorld("schedule: {always: true, notice: 72h}")
		w.add("a")
		w.settle()
		w.now = w.now.Add(2 * day)
		w.edit(offering("7.2.10", "7.2.11"))
		w.settle()
		Expect(w.status("a")).To(And(haveNextWindow("2027-03-04T12:00:00Z"), HaveField("Version.Target", "7.2.10")))
		w.after(day)
		Expect(w.status("a")).To(And(wait(v1alpha1.ReasonNoticePeriod), HaveField("Version", v1alpha1.Movement{Current: "7.2.10", Target: "7.2.11"})))
		w.after(3 * day)
		Expect(w.status("a")).To(beUpToDateOn("7.2.11"))
	})

	It("does not let an announced version stand in for a newer one that has failed", func() {
		w := newWorld(weeknights)
		w.add("a")
		w.settle()
		w.edit(offering("7.2.10", "7.2.11"))
		w.broken["7.2.11"] = true
		w.settle()
		w.now = monday.Add(3*day + 10*time.Hour)
		w.settle()
		Expect(w.status("a")).To(And(wait(v1alpha1.ReasonRolledBack), haveOutcomes(v1alpha1.OutcomeRolledBack)))
	})

	It("holds a hotfix that does not name it, but no tenant's request and no rollback", func() {
		w := newWorld("schedule: {always: true, notice: 72h}")
		w.add("a")
		w.add("b", annotation("target-version", "7.2.9"), annotation("target-time", "2027-03-01T12:00:00Z"))
		w.settle()
		Expect(w.version("b")).To(Equal("7.2.9"))
		Expect(w.request("{name: brief, instances: [a/a], hotfix: {versions: [7.2.9]}, expires: '2027-03-02'}").LeftOutInstances).To(
			HaveExactElements(HaveField("Why", ContainSubstring("expires before it can start"))))
		w.request("{name: one, instances: [a/a], hotfix: {versions: [7.2.9]}, skip: [Window]}")
		w.settle()
		Expect(w.status("a")).To(And(wait(v1alpha1.ReasonNoticePeriod), say("7.2.9 has been announced")))
		w.request("{name: two, instances: [a/a], hotfix: {versions: [7.2.9]}, skip: [notice]}")
		w.settle()
		Expect(w.status("a").History[0].SkippedGates).To(Equal([]v1alpha1.Gate{v1alpha1.GateNotice}))
		w.request("{name: three, instances: [a/a], rollback: {}}")
		w.settle()
		Expect(w.version("a")).To(Equal("7.2.8"))
	})

	It("does not begin while the policy observes, the instance is suspended, or its wave waits", func() {
		w := newWorld("mode: Observe", "schedule: {always: true, notice: 1h}", "rollout: {waves: [{name: first, selector: {matchLabels: {first: 'y'}}}]}")
		w.add("a", "metadata: {labels: {first: 'y'}}")
		w.add("b")
		w.add("c", "metadata: {labels: {first: 'y'}}", annotation("suspend", "true"))
		w.settle()
		w.now = w.now.Add(day)
		w.edit("mode: null")
		w.settle()
		Expect([]v1alpha1.RecordStatus{w.status("a"), w.status("b")}).To(HaveExactElements(wait(v1alpha1.ReasonNoticePeriod), wait(v1alpha1.ReasonEarlierWave)))
		Expect(slices.Concat(w.events("b"), w.events("c"))).To(BeEmpty())
	})

	It("sends the Event again if the attempt stopped between the record and it", func() {
		w := newWorld(weeknights)
		w.add("a")
		w.stopBeforeEvents()
		Expect(w.events("a")).To(BeEmpty())
		w.tick()
		Expect(w.events("a")).To(Equal([]string{"MaintenanceAnnounced"}))
	})
})

var _ = Describe("The end of life", Label("concurrent"), func() {
	version := func(endOfLife string) string {
		return "version: {fieldPath: spec.version, allow: Major, onRequestOnly: true, source: {list: [{version: 7.2.8}]}, endOfLife: " + endOfLife + "}"
	}

	It("is told ahead and on the day, and marks the record until the instance moves on", func() {
		w := newWorld(version(`{warnBefore: 30d, dates: [{cycle: 7.2.x, date: 1 May 2027}, {cycle: "7", date: "2030-01-01"}]}`))
		w.add("a")
		w.add("b", "spec: {version: 7.20.1}")
		w.settle()
		Expect(w.status("a").EndOfLife).To(BeNil())
		w.after(32 * day)
		w.after(day)
		Expect(w.status("a").News).To(HaveExactElements(HaveField("Message", "release cycle 7.2 reaches its end of life on 2027-05-01")))
		w.after(30 * day)
		Expect(w.status("a")).To(And(beUpToDateOn("7.2.8"), HaveField("EndOfLife.Reached", true)))
		Expect(w.events("a")).To(HaveLen(2))
		Expect(w.events("b")).To(BeEmpty())
		w.patch("a", "spec: {version: 7.4.0}")
		w.settle()
		Expect(w.status("a").EndOfLife).To(BeNil())
	})

	It("comes from endoflife.date, whose outage holds nothing and clears nothing", func() {
		var down atomic.Bool
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() || r.URL.Path != "/api/v1/products/redis" {
				w.WriteHeader(http.StatusBadGateway)
			}
			_, _ = io.WriteString(w, `{"result": {"releases": [{"name": "7.4", "isEol": false, "eolFrom": null},
				{"name": "7.2", "isEol": false, "eolFrom": "2027-04-01"}, {"name": "5.0", "isEol": true, "eolFrom": null}]}}`)
		}))
		DeferCleanup(site.Close)
		w := newWorld(version("{product: Redis, url: " + site.URL + "}"))
		w.add("a")
		w.add("b", "spec: {version: 5.0.1}")
		w.add("c", "spec: {version: 7.4.1}")
		w.settle()
		down.Store(true)
		w.after(day)
		Expect(w.fleet()).To(And(HaveField("EndOfLifeError", ContainSubstring("502")), HaveField("Counts.UpToDate", int32(3))))
		Expect([]*v1alpha1.EndOfLife{w.status("a").EndOfLife, w.status("b").EndOfLife, w.status("c").EndOfLife}).To(
			HaveExactElements(HaveField("Reached", false), HaveField("Reached", true), BeNil()))
	})
})

var _ = Describe("Notices", func() {
	It("are raised once, hold nothing, and are cleared", func() {
		w := newWorld(`notices:
  - name: certificate
    expression: "has(instance.spec.expires) && timestamp(instance.spec.expires) - now < duration('720h')"
    message: "'the certificate expires in ' + string(timestamp(instance.spec.expires) - now)"
  - {name: suspended for long, expression: "record.suspendedFor > duration('240h')"}`)
		w.add("a", "spec: {expires: '2027-04-05T00:00:00Z'}")
		w.add("b", annotation("suspend", "true"))
		w.add("c", "spec: {expires: soon}")
		w.settle()
		w.after(9 * day)
		Expect(w.status("a").Notices).To(HaveExactElements(HaveField("Message", HavePrefix("the certificate expires in"))))
		Expect(w.status("b").Notices).To(BeEmpty())
		Expect(w.status("c")).To(And(beUpToDateOn("7.2.10"), HaveField("Notices", HaveExactElements(HaveField("Message", ContainSubstring("spec.notices[0].expression cannot be evaluated"))))))
		Expect(w.tick()).To(BeZero())
		w.after(2 * day)
		Expect(w.events("b")).To(Equal([]string{"MaintenanceNotice"}))
		w.unannotate("b", "suspend")
		w.patch("a", "spec: {expires: '2028-01-01T00:00:00Z'}")
		w.settle()
		Expect(slices.Concat(w.status("a").Notices, w.status("b").Notices)).To(BeEmpty())
	})
})
