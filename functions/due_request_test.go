package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (w *world) askForDue(at string) view.Wish {
	w.patch("cart", fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationRequest("redis"), at))
	w.react()
	return view.Wish{Time: at}
}

func (w *world) withdrawDue(name string) {
	o := w.instance(name)
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", v1alpha1.AnnotationRequest("redis"))
	w.Store.Put(o)
}

func (w *world) replyTo(wish view.Wish) view.Reply { return view.ReplyTo(wish, new(w.status("cart"))) }

func beReply(prospect view.Prospect, parts ...string) OmegaMatcher {
	var lines []any
	for _, part := range parts {
		lines = append(lines, ContainSubstring(part))
	}
	return And(HaveField("Prospect", prospect), HaveField("Lines", HaveExactElements(lines...)))
}

func haveDueRequest(state v1alpha1.RequestState) OmegaMatcher {
	return HaveField("DueRequest.State", state)
}

var _ = Describe("A request for what is due", func() {
	const (
		reconfigured, vacuumed, upgraded = "Reconfigure Succeeded", "Task Succeeded", "Upgrade Succeeded"

		saturday = "2027-03-06T09:00:00Z"
		withNext = `version: {fieldPath: spec.version, running: instance.status.version, source: {list: [{version: 7.2.10}, {version: 7.2.11}]}}`
	)
	var w *world
	// begin has an instance with an upgrade, a setting and a task, which all wait for Tuesday night.
	begin := func(specs ...string) {
		GinkgoHelper()
		w = newUpkeepWorld(append([]string{upgrading, withSettings(memorySetting), withTasks(vacuumTask)}, specs...)...)
		w.playTasks()
		w.add("cart", sized, "spec: {applied: {memory: 1Gi}}")
		w.react()
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.settle()
	}
	askNow := func() view.Wish { return w.askForDue(text.Time(w.now)) }
	goTo := func(at string) { w.after(Must(time.Parse(time.RFC3339, at)).Sub(w.now)) }
	loseRecord := func() { w.Store.Delete(Must(w.Store.Get(cluster.Record, "cart", names.Record("redis", "cart")))) }

	It("gets the upgrade, the settings and the task now, one after another, and is answered by a watch", func() {
		begin(`schedule: {windows: ["Tue 22:00-02:00"], notice: 3d}`)
		wish := askNow()
		Expect(w.replyTo(wish)).To(beReply(view.Unconfirmed, "has not seen"))
		w.watch("cart")
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "upgrade to 7.2.10 starts now", "memory=2Gi starts now", "vacuum starts now"))
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "upgrade to 7.2.10 has been running since Mon 2027-03-01"))
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveRuns(vacuumed, reconfigured, upgraded),
			HaveField("History", HaveEach(HaveField("RequestedBy", v1alpha1.ByAnnotation))), haveDueRequest(v1alpha1.RequestFinished)))
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "is over"))
		w.expectQuiet()
	})

	It("keeps all three out of an earlier window, with dates that the forecast shares, and takes no later release", func() {
		begin()
		wish := w.askForDue("2027-03-06 10:00 Europe/Zurich")
		w.settle()
		const starts = "starts on Sat 2027-03-06 09:00 UTC"
		Expect(w.replyTo(wish)).To(beReply(view.Happens, starts, starts, starts))
		s := w.status("cart")
		Expect([]string{text.Time(s.NotBefore.Time), text.Time(s.Pending[0].NotBefore.Time), text.Time(s.Tasks[0].NotBefore.Time)}).To(
			HaveEach(saturday))
		Expect(w.foresee(forecast.Options{For: 6 * day}).Runs[0].Start).To(BeTemporally("~", s.NotBefore.Time, time.Minute))
		Expect(w.watch("cart")).To(BeZero())
		w.edit(withNext)
		w.inNextWindow()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonScheduled), haveRuns()))
		goTo(saturday)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveRuns(vacuumed, reconfigured, upgraded),
			HaveField("Version", v1alpha1.Movement{Current: "7.2.10", Target: "7.2.11"})))
	})

	It("gets a revision", func() {
		w = newWorld("version: null", "revision: {}", tuesdayNight)
		w.revision("rev-a", 1, day, "")
		w.revision("rev-b", 2, day, "")
		w.add("cart", pinnedTo("rev-a"))
		w.settle()
		wish := w.askForDue(saturday)
		w.inNextWindow()
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "revision rev-b starts on Sat"))
		goTo(saturday)
		Expect(w.status("cart")).To(And(haveRuns(upgraded), HaveField("Revision.Current", "rev-b")))
	})

	It("counts the grace period from the end of its last run", func() {
		begin("requests: {grace: 5m}", "verify: {stableFor: 8m, timeout: 20m}")
		askNow()
		w.settle()
		Expect(w.status("cart")).To(haveRuns(vacuumed, reconfigured, upgraded))
	})

	It("repeats no failure", func() {
		begin("backup: {k8up: {}}", "settings: null", "tasks: null")
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space") }
		wish := askNow()
		w.during(time.Hour)
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeBackupFailed))
		Expect(w.replyTo(wish)).To(beReply(view.Failed, "ended as BackupFailed"))
	})

	It("for the next window needs no notice, and waits for that window", func() {
		begin(`schedule: {windows: ["Tue 22:00-02:00"], notice: 3d}`)
		wish := w.askForDue("Next-Window 2027-03-01")
		w.settle()
		const starts = "starts on Tue 2027-03-02 22:00 UTC"
		Expect(w.replyTo(wish)).To(beReply(view.Happens, starts, starts, starts))
		w.inNextWindow()
		Expect(w.status("cart")).To(And(haveRuns(vacuumed, reconfigured, upgraded), haveDueRequest(v1alpha1.RequestFinished)))
	})

	DescribeTable("that is left over starts no later release and holds none, also with a new record", func(value string) {
		begin(`schedule: {windows: ["Tue 22:00-02:00"], notice: 3d}`, "settings: null", "tasks: null")
		w.askForDue(value)
		w.after(5 * time.Minute)
		w.inNextWindow()
		Expect(w.version("cart")).To(Equal("7.2.10"))
		w.after(6 * day)
		w.edit(withNext)
		w.settle()
		loseRecord()
		w.settle()
		w.inNextWindow()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonNoticePeriod), haveRuns()))
		w.inNextWindow()
		Expect(w.status("cart").History).To(ConsistOf(And(HaveField("RequestedBy", v1alpha1.BySchedule), HaveField("To.Version", "7.2.11"))))
	}, Entry(nil, "2027-03-01T12:05:00Z"), Entry(nil, "next-window 2027-03-01"))

	It("is over at once where nothing is due, and a release within its grace period waits for the window", func() {
		w = newWorld(tuesdayNight, offering("7.2.8"))
		w.add("cart")
		wish := askNow()
		w.settle()
		w.edit(offering("7.2.10"))
		w.settle()
		Expect(w.replyTo(wish)).To(beReply(view.NothingDue, "Nothing is due"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveRuns()))
	})

	DescribeTable("is refused for good, and leaves the schedule alone", func(spec, value, why string) {
		begin(spec)
		wish := w.askForDue(value)
		w.settle()
		w.inNextWindow()
		Expect(w.replyTo(wish)).To(beReply(view.Failed, why))
		Expect(w.status("cart").History).To(And(HaveLen(3), HaveEach(HaveField("RequestedBy", v1alpha1.BySchedule))))
		Expect(w.toldCart("MaintenanceRequestRefused")).To(ConsistOf(ContainSubstring(why)))
	},
		Entry(nil, "requests: {disabled: true}", saturday, "takes no requests"),
		Entry(nil, "requests: {minimumLead: 2h}", "2027-03-01 13:00", "less than 2h away"),
		Entry(nil, `schedule: {windows: ["Tue 22:00-02:00"], freezes: [{name: sale, from: "2027-03-06", until: "2027-03-07"}]}`, saturday,
			`the freeze "sale"`),
		Entry(nil, "{}", "now", "cannot read the time"),
		Entry(nil, "{}", "next-window", `as in "next-window 2027-03-01"`),
		Entry(nil, "{}", "2028-03-01 12:00", "6 months"))

	DescribeTable("says what stands in its way, passes none of it, and lapses", func(spec, patch, obstacle string) {
		begin(spec, "settings: null", "tasks: null")
		w.patch("cart", patch)
		w.broken["cart"] = obstacle == "Unhealthy"
		wish := askNow()
		w.settle()
		Expect(w.replyTo(wish)).To(beReply(view.Obstructed, obstacle))
		w.after(time.Hour)
		Expect(w.status("cart")).To(And(haveRuns(), haveDueRequest(v1alpha1.RequestLapsed)))
		w.expectQuiet()
	},
		Entry(nil, "rollout: {halt: [{reason: incident}]}", "{}", "RolloutHalted"),
		Entry(nil, "rollout: {waves: [{name: all, approval: true}]}", "{}", "ApprovalNeeded"),
		Entry(nil, "mode: Observe", "{}", "Observing"),
		Entry(nil, "{}", "{}", "Unhealthy"),
		Entry(nil, "{}", annotation("suspend", "true"), "Suspended"),
		Entry(nil, "{}", annotation("suspend", saturday), "will lapse: it cannot start before Sat 2027-03-06 09:00 UTC"))

	It("waits for an earlier wave, of which only a tick can tell, while its settings go", func() {
		begin("rollout: {waves: [{name: test, selector: {matchLabels: {env: test}}, soak: 1d}, {name: prod}]}", "tasks: null")
		w.add("other", sized, "metadata: {labels: {env: test}}")
		w.settle()
		wish := w.askForDue(text.Time(w.now.Add(5 * time.Minute)))
		w.watch("cart")
		Expect(w.replyTo(wish)).To(beReply(view.Unconfirmed, "no date yet"))
		w.tick()
		Expect(w.replyTo(wish)).To(beReply(view.Obstructed, "because other instances must prove it first", "memory=2Gi starts on"))
		w.after(5 * time.Minute)
		Expect(w.status("cart")).To(haveRuns(reconfigured))
	})

	It("calls its run off when it is withdrawn before the write", func() {
		begin("backup: {k8up: {}}")
		w.k8up = func(*cluster.Object) {}
		askNow()
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.withdrawDue("cart")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveOutcomes(v1alpha1.OutcomeCancelled),
			HaveField("DueRequest", BeNil())))
		Expect(w.events("cart")).To(ContainElement("MaintenanceRequestCancelled"))
	})

	It("drops a release that the policy excludes", func() {
		begin("settings: null", "tasks: null")
		w.askForDue(saturday)
		w.settle()
		w.edit(`version: {fieldPath: spec.version, exclude: [7.2.10], source: {list: [{version: 7.2.9}, {version: 7.2.10}]}}`)
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveDueRequest(v1alpha1.RequestFinished)))
	})

	It("cannot put an upgrade off past maxDeferral", func() {
		begin(`schedule: {windows: ["Tue 22:00-02:00"], maxDeferral: 1d}`)
		wish := w.askForDue(saturday)
		w.after(20 * time.Hour)
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "Tue 2027-03-02 22:00 UTC at the earliest, because maxDeferral", "Sat", "Sat"))
		w.inNextWindow()
		Expect(w.status("cart")).To(haveRuns(upgraded))
	})

	It("says that a task with a deadline takes an earlier window", func() {
		begin(withTasks(`{name: renew, every: 7d, deadline: "timestamp('2027-04-01T00:00:00Z')", job: {spec: {}}}`))
		wish := w.askForDue(saturday)
		w.settle()
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "renew starts on Tue 2027-03-02 22:00 UTC at the earliest, because", "Sat", "Sat"))
		w.inNextWindow()
		Expect(w.status("cart")).To(haveRuns(vacuumed))
	})

	It("gives way to a request for a version, and is not hindered by one that is over", func() {
		begin()
		wish := w.askForDue(saturday)
		w.settle()
		w.ask("cart", text.Time(w.now))
		w.settle()
		Expect(w.replyTo(wish)).To(beReply(view.Failed, "takes its place"))
		Expect(w.status("cart")).To(haveRuns(upgraded))
		askNow()
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.unannotate("cart", "target-time")
		w.settle()
		Expect(w.status("cart")).To(haveRuns(vacuumed, reconfigured, upgraded))
	})

	It("is not made by target-time alone, whose remark offers the command", func() {
		begin("settings: null", "tasks: null")
		w.patch("cart", annotation("target-time", text.Time(w.now)))
		w.settle()
		Expect(w.status("cart")).To(And(haveRuns(),
			HaveField("Message", HaveSuffix("kubectl maintenance request redis cart/cart --at next-window"))))
	})

	It("passes a calendar's rest, with the dates to match, and not its freeze", func() {
		begin()
		w.calendar("company", `rest: 30d, freezes: [{name: sale, from: "2027-03-20", until: "2027-03-21"}]`)
		w.inNextWindow()
		w.edit(withNext)
		w.after(7 * day)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonResting), HaveField("History", HaveLen(3))))
		wish := w.askForDue("2027-03-20 10:00")
		w.settle()
		Expect(w.replyTo(wish)).To(beReply(view.Failed, "sale"))
		wish = w.askForDue("2027-03-13 10:00")
		w.settle()
		Expect(w.replyTo(wish)).To(beReply(view.Happens, "7.2.11 starts on Sat 2027-03-13 10:00", "vacuum starts on Sat 2027-03-13 10:00"))
		Expect(text.Time(w.status("cart").Tasks[0].NotBefore.Time)).To(Equal("2027-03-13T10:00:00Z"))
		goTo("2027-03-13T10:00:00Z")
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.11"), HaveField("History", HaveLen(5))))
	})

	It("says that another policy has its group, of which only a tick can tell", func() {
		w = newWorld(tuesdayNight)
		postgres := w.addService("postgres", "Postgres", "verify: {stableFor: 20m, timeout: 1h}", "schedule: {always: true}")
		w.calendar("company", "spread: [{name: tenant, by: instance.metadata.namespace}]")
		w.add("cart")
		postgres.add("cart")
		w.tickServices(10*time.Minute, w.first(), postgres)
		wish := askNow()
		w.watch("cart")
		Expect(w.replyTo(wish)).To(beReply(view.Unconfirmed, "no date yet"))
		w.tickServices(time.Minute, w.first(), postgres)
		w.watch("cart")
		Expect(w.replyTo(wish)).To(beReply(view.Obstructed, "policy postgres has it"))
		w.tickServices(30*time.Minute, w.first(), postgres)
		Expect(w.status("cart")).To(haveRuns(upgraded))
	})

	It("names a freeze that begins just after its time, and leaves all dates to the next window", func() {
		begin()
		w.calendar("company", `freezes: [{name: sale, from: "2027-03-06 09:01", until: "2027-03-14"}]`)
		wish := w.askForDue(saturday)
		w.settle()
		goTo("2027-03-06T09:02:00Z")
		const why = `because the freeze "sale" of calendar company lasts until then`
		s := w.status("cart")
		Expect(w.replyTo(wish)).To(beReply(view.Obstructed, why, why, why))
		Expect(s.Message).To(ContainSubstring(why))
		Expect([]string{text.Time(s.NotBefore.Time), text.Time(s.Pending[0].NotBefore.Time), text.Time(s.Tasks[0].NotBefore.Time)}).To(
			HaveEach("2027-03-16T22:00:00Z"))
	})

	It("still tells of the runs that it has had when the others lapse", func() {
		begin("rollout: {promoted: {halt: [{target: 7.2.10}]}}")
		wish := askNow()
		w.settle()
		w.after(2 * time.Hour)
		Expect(w.replyTo(wish)).To(beReply(view.Failed, "vacuum ended as Succeeded. What was left of the maintenance on request lapsed"))
	})

	It("is carried on from a stored record", func() {
		w, _ = openStored("17-a-request-for-what-is-due.yaml")
		w.playSettings()
		w.playTasks()
		goTo(saturday)
		Expect(w.status("cart")).To(And(haveRuns(vacuumed, reconfigured, upgraded), haveDueRequest(v1alpha1.RequestFinished)))
	})

	It("counts each turn of a task on the record", func() {
		begin()
		w.inNextWindow()
		w.inNextWindow()
		Expect(w.status("cart").Tasks).To(ConsistOf(HaveField("Turns", BeEquivalentTo(2))))
	})
})

var _ = Describe("A request for a version", func() {
	It("is answered with the date that it will really get", func() {
		w := newWorld(tuesdayNight)
		w.add("cart", annotation("suspend", "2027-03-05"))
		w.ask("cart", "next-window")
		w.settle()
		Expect(w.replyTo(view.Wish{Version: "7.2.10", Time: "next-window"})).To(beReply(view.Happens, "starts on Tue 2027-03-09 22:00 UTC"))
	})

	It("that is refused names the policy's own keys, and offers the command that removes them", func() {
		w := newWorld("requests: {versionAnnotation: example.org/to, timeAnnotation: example.org/at}")
		w.add("cart", "metadata: {annotations: {example.org/to: 9.9.9, example.org/at: next-window}}")
		w.settle()
		Expect(w.status("cart")).To(And(HaveField("Request.Keys", ConsistOf("example.org/to", "example.org/at")),
			HaveField("Message", HaveSuffix("kubectl maintenance request redis cart/cart --withdraw"))))
	})
})
