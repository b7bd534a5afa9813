package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const upgrading = `version: {fieldPath: spec.version, running: instance.status.version, source: {list: [{version: 7.2.8}, {version: 7.2.10}]}}`

var _ = Describe("Settings and tasks, beside the other features", func() {
	var w *world
	var failing map[string]bool
	// begin has an instance whose memory is pending, and whose vacuum is due.
	begin := func(specs ...string) {
		GinkgoHelper()
		w = newUpkeepWorld(append([]string{withSettings(memorySetting, diskSetting), withTasks(vacuumTask)}, specs...)...)
		failing = w.playTasks()
		w.add("cart", sized, "spec: {applied: {memory: 1Gi, disk: 10Gi}}", expiringIn(80*day))
		w.react()
		w.tenantEdits("cart", "{memory: 2Gi}")
	}
	const reconfigured, vacuumed, upgraded = "Reconfigure Succeeded", "Task Succeeded", "Upgrade Succeeded"

	It("are done in one window with the upgrade, one run after another, under one announcement", func() {
		begin(upgrading, `schedule: {windows: ["Tue 22:00-02:00"], notice: 1d}`)
		w.settle()
		w.after(20 * time.Hour)
		w.inNextWindow()
		Expect(w.toldCart("MaintenanceAnnounced")).To(HaveExactElements(
			HaveSuffix("at the earliest. The same window has the change to memory=2Gi, the task vacuum")))
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveRuns(vacuumed, reconfigured, upgraded), HaveField("LastChange.Kind", v1alpha1.RunUpgrade)))

		w.after(6*day + time.Hour)
		w.after(time.Hour)
		Expect(w.toldCart("MaintenanceAnnounced")).To(ConsistOf(ContainSubstring("upgrade"),
			"from 2027-03-09T22:00:00Z at the earliest, the window has the task vacuum"))
	})

	It("are finished on one instance before the next begins", func() {
		begin("rollout: {maxConcurrent: 1}")
		w.add("shop", sized)
		w.settle()
		w.tenantEdits("shop", "{memory: 2Gi}")
		w.inNextWindow()
		cart, shop := w.status("cart").History, w.status("shop").History
		Expect(shop[1].StartedAt.Time).To(BeTemporally(">=", cart[0].FinishedAt.Time))
	})

	It("reuse no backup from before another change", func() {
		begin(upgrading, "backup: {k8up: {}, reuseWithin: 6h}", withTasks(`{name: repack, every: 7d, backup: true, job: {spec: {}}}`, vacuumTask))
		w.inNextWindow()
		runs := w.status("cart").History
		Expect(runs[0].Backup).To(BeNil())
		Expect([]string{runs[1].Backup.Name, runs[2].Backup.Name}).NotTo(ContainElement(runs[3].Backup.Name))
		Expect(runs[1].Backup.Name).NotTo(Equal(runs[2].Backup.Name))
	})

	DescribeTable("wait for", func(spec, patch string, status OmegaMatcher) {
		begin(spec)
		w.patch("cart", patch)
		w.react()
		w.inNextWindow()
		Expect(w.status("cart")).To(And(status, haveRuns()))
		Expect([]any{w.applied("cart", "memory"), w.jobsOf("cart")}).To(HaveExactElements("1Gi", 0))
		w.expectQuiet()
	},
		Entry("a freeze", `schedule: {windows: ["Tue 22:00-02:00"], freezes: [{from: "2027-03-01", until: "2027-03-05"}]}`, "{}", wait(v1alpha1.ReasonFrozen)),
		Entry("the tenant's own window", "{}", annotation("window", "Sun 03:00+2h"), And(wait(v1alpha1.ReasonWindowClosed), haveNextWindow("2027-03-07T03:00:00Z"))),
		Entry("a suspension", "{}", annotation("suspend", "true"), beIn(v1alpha1.PhaseSuspended)),
		Entry("a precheck", `preflight: [{name: room, expression: "target.version == 'never'"}]`, "{}", wait(v1alpha1.ReasonPreflightFailed)),
		Entry("a halt of the whole policy", `rollout: {halt: [{reason: incident}]}`, "{}", wait(v1alpha1.ReasonRolloutHalted)),
		Entry("a check", `verify: {checks: [{name: never, expression: "false"}]}`, "{}", wait(v1alpha1.ReasonUnhealthy)),
	)

	DescribeTable("do not wait for", func(spec, patch string) {
		begin(upgrading, spec)
		w.patch("cart", patch)
		w.react()
		w.inNextWindow()
		Expect(w.status("cart")).To(And(haveRuns(vacuumed, reconfigured), HaveField("Version.Current", Not(Equal("7.2.10")))))
		w.expectQuiet()
	},
		Entry("an approval", "rollout: {waves: [{name: all, approval: true}]}", "{}"),
		Entry("the halt of a release", `rollout: {halt: [{target: 7.2.10}]}`, "{}"),
		Entry("the notice of an upgrade", `schedule: {windows: ["Tue 22:00-02:00"], notice: 5d}`, "{}"),
		Entry("the date that a tenant has asked for", "{}",
			`metadata: {annotations: {maintenance.fn.crossplane.io/target-version: 7.2.10, maintenance.fn.crossplane.io/target-time: "2027-03-20T10:00:00Z"}}`),
		Entry("a version that cannot be read", "{}", "spec: {version: latest}"),
	)

	It("do not lose their window to an upgrade whose backup fails", func() {
		begin(upgrading, "backup: {k8up: {}}")
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space") }
		w.inNextWindow()
		Expect(w.status("cart")).To(haveRuns(vacuumed, "Reconfigure BackupFailed", "Upgrade BackupFailed"))
		w.expectQuiet()
	})

	It("stay suspended when maxDeferral overrules the tenant for an upgrade", func() {
		begin(upgrading, `schedule: {always: true, maxDeferral: 4h}`)
		w.patch("cart", annotation("suspend", "true"))
		w.sparsely(6 * time.Hour)
		Expect(w.status("cart")).To(haveRuns(upgraded))
	})

	It("run the hooks, which can tell a task", func() {
		begin(hooking(hook("drain", "Before", `, only: "run.task != 'vacuum'"`), hook("undrain", "Finally", "")))
		w.inNextWindow()
		runs := w.status("cart").History
		Expect(runs[1].Hooks).To(HaveExactElements(HaveField("State", v1alpha1.HookSucceeded), HaveField("State", v1alpha1.HookSucceeded)))
		Expect(runs[0].Hooks).To(HaveExactElements(HaveField("State", v1alpha1.HookSkipped)))
	})

	It("take a group's replica before its primary", func() {
		begin(spreading("", byPair))
		w.addPair("shop", sized)
		w.settle()
		w.inNextWindow()
		w.expectOneAfter("shop-replica", "shop-primary")
	})

	It("get their queries while the upgrade waits for something else", func() {
		begin(upgrading, querying(errorsQuery), "verify: {checks: ["+errorsCheck+"]}", "rollout: {waves: [{name: all, approval: true}]}")
		w.inNextWindow()
		w.during(40 * time.Minute)
		Expect(w.status("cart")).To(haveRuns(vacuumed, reconfigured))
		Expect(w.status("cart").History[1].Before).To(HaveLen(1))
	})

	It("halt no release when a setting breaks its canary", func() {
		begin(upgrading, "onFailure: Halt")
		w.tenantEdits("cart", "{memory: 1Mi}")
		w.settle()
		w.add("shop", sized)
		w.inNextWindow()
		w.during(3 * time.Hour)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), haveRuns("Reconfigure Failed", upgraded)))
		Expect(w.fleet()).To(beUnhalted())
		Expect(w.version("shop")).To(Equal("7.2.10"))
	})

	It("halt no release when the instance falls ill after its new settings, and say that they are new", func() {
		begin(upgrading)
		w.inNextWindow()
		w.broken["cart"] = true
		w.during(30 * time.Minute)
		Expect(w.status("cart")).To(And(HaveField("Reason", v1alpha1.ReasonUnhealthy), say("its settings were changed at")))
		Expect(w.fleet()).To(beUnhalted())
	})

	It("leave the watch of a release as it is after a task", func() {
		begin(upgrading)
		w.tenantEdits("cart", "{memory: 1Gi}")
		w.inNextWindow()
		w.broken["cart"] = true
		w.during(30 * time.Minute)
		Expect(w.fleet()).NotTo(beUnhalted())
	})

	It("offer a way out of a failure that the tenant has mended", func() {
		begin("onFailure: Halt")
		w.tenantEdits("cart", "{memory: 1Mi}")
		w.inNextWindow()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("Set values that work")))
		w.tenantEdits("cart", "{memory: 2Gi}")
		p := w.dryTick()
		Expect(view.Explain(p, w.policy(), p.Items[0]).Offers).To(HaveExactElements(
			HaveField("Command", "kubectl maintenance reconfigure redis cart/cart --skip Health --reason TEXT")))
		w.request("{reconfigure: {}, skip: [Health]}")
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns(vacuumed, reconfigured, "Reconfigure Failed")))
	})

	It("apply on request only what was pending by then", func() {
		begin()
		w.add("shop", sized)
		w.add("asleep", sized, annotation("suspend", "true"))
		w.settle()
		w.tenantEdits("asleep", "{memory: 2Gi}")
		w.request("reconfigure: {}")
		w.after(10 * time.Minute)
		w.tenantEdits("shop", "{memory: 2Gi}")
		w.settle()
		Expect([]any{w.applied("cart", "memory"), w.applied("shop", "memory"), w.applied("asleep", "memory")}).To(HaveExactElements("2Gi", "1Gi", "1Gi"))
	})

	It("are inconclusive where nothing shows the arrival, and blame no release", func() {
		begin(upgrading, withSettings(`{name: memory, desired: instance.spec.memory, fieldPath: spec.applied.memory}`))
		w.inNextWindow()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say("the setting memory of the policy has no running")))
		w.after(time.Hour)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive))
		w.decide("retry: [{at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("Accepted", false)))
	})

	It("do not roll back a value that goes one way", func() {
		begin()
		w.tenantEdits("cart", "{memory: 1Gi, disk: 20Gi}")
		w.now = monday.Add(34 * time.Hour)
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.broken["cart"] = true
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("not rolled back, because its settings have oneWay: true")))
		Expect(w.applied("cart", "disk")).To(Equal("20Gi"))
	})

	DescribeTable("do not write a value again that Git has put back", func(when OmegaMatcher) {
		begin("schedule: {always: true}", "tasks: null")
		w.until("cart", when)
		w.patch("cart", "spec: {applied: {memory: 1Gi}}")
		w.after(time.Minute)
		w.after(3 * day)
		Expect(w.applied("cart", "memory")).To(Equal("1Gi"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonReverted), say("Take that field out of Git")))
	},
		Entry("in the run", beIn(v1alpha1.PhaseVerifying)), Entry("after it", haveRuns(reconfigured)))

	It("are held where two policies name one field", func() {
		begin()
		w.putPolicy("other", "tasks: null", withSettings(memorySetting))
		w.inNextWindow()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonPolicyConflict), say("both maintain spec.applied.memory"), haveRuns()))
	})

	It("keep a task's turn and its halt through a new name of the policy", func() {
		begin("settings: null")
		failing["cart"] = true
		w.inNextWindow()
		tick := w.copyPolicy("renamed")
		w.deletePolicy("redis")
		w.add("shop")
		w.tickAll(20, tick)
		Expect([]int{w.jobsOf("cart"), w.jobsOf("shop")}).To(HaveExactElements(1, 0))
	})

	DescribeTable("do not make a task's Job again when the record is lost in its run", func(observed bool) {
		begin(upgrading, "settings: null", "schedule: {always: true}")
		w.frozen["jobs"] = true
		w.until("cart", say("waiting for the task vacuum"))
		if observed {
			w.apply(w.copyPolicy("observer", "mode: Observe"))
		}
		w.deleteRecord("cart")
		w.during(5 * time.Minute)
		w.frozen["jobs"] = false
		w.settle()
		Expect(w.jobsOf("cart")).To(Equal(1))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate), haveRuns(vacuumed)))
	}, Entry("alone", false), Entry("and an observer has one", true))

	It("halt no task for a Job that never had a pod, and start none on an instance that is scaled to zero", func() {
		begin("settings: null", "rollout: {maxConcurrent: 100%}")
		w.add("shop", "spec: {replicas: 0}")
		w.frozen["jobs"] = true
		w.inNextWindow()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonTaskFailed), say("not known whether the task vacuum was done")))
		Expect(w.status("shop")).To(And(say("scaled to zero"), haveRuns()))
		Expect(w.fleet()).To(beUnhalted())
	})

	It("keep the upgrade in a history that tasks would fill", func() {
		begin(upgrading, "schedule: {always: true}")
		for range 12 {
			w.after(8 * day)
		}
		Expect(w.status("cart").History).To(And(HaveLen(10), ContainElements(HaveField("Kind", v1alpha1.RunUpgrade), HaveField("Kind", v1alpha1.RunReconfigure))))
	})

	It("keep a weekly task in a short window through a change of the clocks", func() {
		begin("settings: null", `schedule: {timeZone: Europe/Zurich, windows: ["Tue 22:00-22:30"]}`)
		zone := Must(time.LoadLocation("Europe/Zurich"))
		for week := range 7 {
			w.now = time.Date(2027, time.March, 2+7*week, 22, 20*(1-min(week, 1)), 0, 0, zone).UTC()
			w.settle()
			Expect(w.jobsOf("cart")).To(Equal(week + 1))
		}
	})

	It("show in the metrics", Label("concurrent"), func() {
		begin()
		w.settle()
		Expect(scrape(w.metrics, "settings_pending", "tasks_")).To(ConsistOf(`settings_pending{setting="memory",state="waiting"} 1`, `tasks_due{task="vacuum"} 1`))
		failing["cart"] = true
		w.inNextWindow()
		Expect(scrape(w.metrics, "settings_pending", "tasks_", "runs_total", "rollout_halted")).To(ConsistOf(`tasks_failing{task="vacuum"} 1`,
			`rollout_halted{target="task/vacuum"} 1`, `runs_total{kind="Reconfigure",outcome="Succeeded"} 1`, `runs_total{kind="Task",outcome="Failed"} 1`))
	})

	It("show the earliest deadline in the metrics", Label("concurrent"), func() {
		begin(withTasks(certificateTask))
		w.patch("cart", expiringIn(20*day))
		w.settle()
		Expect(scrape(w.metrics, "task_deadline")).To(HaveExactElements(HavePrefix(`task_deadline_timestamp_seconds{task="certificate"} 1.80563`)))
	})

	It("are foreseen in the windows in which they then run", func() {
		begin(upgrading, withTasks(vacuumTask, certificateTask))
		w.patch("cart", expiringIn(38*day))
		f := w.foresee(forecast.Options{For: 20 * day})
		for range 3 {
			w.inNextWindow()
		}
		history := w.status("cart").History
		Expect(f.Runs).To(HaveLen(6))
		for i, foreseen := range f.Runs {
			ran := history[len(history)-1-i]
			Expect(foreseen).To(And(HaveField("To", ran.To), HaveField("Outcome", ran.Outcome),
				HaveField("Start", BeTemporally("~", ran.StartedAt.Time, 10*time.Minute))))
		}
		Expect(f).To(And(HaveField("Later", BeEmpty()), HaveField("Never", BeEmpty())))
		Expect(*f.Ends).To(BeTemporally("<", monday.Add(10*day)))
	})
})
