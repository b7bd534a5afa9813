package functions_test

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/agenda"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// openStored puts a file under testdata/stored into a new world, and expects today's types to lose none of it.
func openStored(file string) (w *world, phases []v1alpha1.Phase) {
	GinkgoHelper()
	w = newWorld()
	for _, o := range Must(files.Read([]string{filepath.Join("testdata", "stored", file)}, nil)).Objects() {
		var typed any
		switch w.Store.Add(o); cluster.TypeOf(o) {
		case cluster.Policy:
			typed = Must(cluster.As[v1alpha1.MaintenancePolicy](o))
		case cluster.Calendar:
			typed = Must(cluster.As[v1alpha1.MaintenanceCalendar](o))
		case cluster.Fleet:
			typed = Must(cluster.As[v1alpha1.MaintenanceFleet](o))
		case cluster.Outbox:
			typed = Must(cluster.As[v1alpha1.MaintenanceOutbox](o))
		case cluster.Record:
			record := Must(cluster.As[v1alpha1.MaintenanceRecord](o))
			if typed, phases = record, append(phases, record.Status.Phase); record.Status.Run != nil {
				w.now = slices.MaxFunc([]time.Time{w.now, record.Status.Run.PhaseSince.Add(time.Minute)}, time.Time.Compare)
			}
		default:
			continue
		}
		Expect(Must(cluster.From(typed)).Object).To(Equal(Unpacked(o)), o.GetName())
	}
	return w, phases
}

// nameRunning takes the changelog's step for a policy that shows no arrival.
func (w *world) nameRunning() {
	stored := Must(w.Store.Get(cluster.Policy, "", "redis"))
	cluster.Set(stored, "instance.status.version", "spec", "version", "running")
	w.Store.Put(stored)
}

// Add a file when the stored form changes; never edit one.
var _ = Describe("What a release has stored is read whole, and carried on from", func() {
	It("in every file that is kept", func() {
		paths := Must(filepath.Glob("testdata/stored/*.yaml"))
		Expect(len(paths)).To(BeNumerically(">=", 3))
		for _, path := range paths {
			w, _ := openStored(filepath.Base(path))
			w.tick()
		}
	})

	It("with a freeze, under a policy that only observes", func() {
		w, _ := openStored("20-a-freeze-under-observe.yaml")
		w.now = monday.Add(time.Hour)
		w.Store.Put(CalendarCheck(true, w.now))
		w.expectQuiet()
		Expect(w.status("cart")).To(And(HaveField("ObserveOnly", true), HaveField("Freeze.Calendar", "company")))
		Expect(agenda.FromRecord(&v1alpha1.MaintenanceRecord{Status: w.status("cart")}, w.now.Add(60*day))).To(BeEmpty())
		w.after(7 * day)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonObserving), HaveField("Freeze", BeNil())))
	})

	It("with a packed past", func() {
		w, _ := openStored("19-a-packed-past.yaml")
		before := w.status("cart").History
		Expect(before).To(HaveLen(3))
		w.now = before[0].FinishedAt.Time
		w.upgradeWeekly(14, 14)
		Expect(w.status("cart").History[1:]).To(Equal(before))
	})

	It("with a history that is not packed, which its next write packs whole", func() {
		w, _ := openStored("13-settings-and-tasks.yaml")
		before := w.status("blocked").History
		record := w.recordObject("blocked").DeepCopy()
		cluster.Set(record, "to be written anew", "status", "message")
		w.Store.Put(record)
		w.tick()
		Expect(cluster.Field(w.recordObject("blocked"), "status", "history")).To(HaveLen(1))
		Expect(w.status("blocked").History).To(And(HaveLen(2), Equal(before)))
	})

	It("with a calendar, and a run in one of its groups", func() {
		w, _ := openStored("14-a-calendar.yaml")
		postgres := w.addService("postgres", "Postgres")
		run := postgres.status("shop").Run.ID
		w.tickServices(20*time.Minute, w.first(), postgres)
		Expect(postgres.status("shop").History).To(ConsistOf(HaveField("ID", run)))
		Expect(w.status("shop")).To(And(beUpToDateOn("7.2.10"), haveRunAfter(postgres.status("shop"))))
	})

	It("with a weekly Summary that is still owed", func() {
		w, _ := openStored("15-a-weekly-summary.yaml")
		w.now = time.Date(2027, time.March, 15, 9, 30, 0, 0, time.UTC)
		p := w.receiving()
		p.round()
		Expect(p.summaries("/bus")).To(ConsistOf(And(HaveField("Summary.From", time.Date(2027, time.March, 8, 8, 0, 0, 0, time.UTC)),
			HaveField("Summary.Exposed.Instances", 1), HaveField("Summary.ExposureKnown", true))))
	})

	It("with a tick that was short of time, and the pace of its writes", func() {
		w, _ := openStored("18-short-of-time.yaml")
		s := slowly(w, 2*time.Second)
		Expect(s.fleet().Reason).To(Equal(v1alpha1.ReasonShortOfTime))
		s.addMany("more", 100)
		Expect(s.tick().Writes).To(BeNumerically("<=", 31))
		Expect(s.timedOut).To(BeZero())
	})

	It("with settings and tasks", func() {
		w, _ := openStored("13-settings-and-tasks.yaml")
		w.playSettings()
		w.playTasks()
		runs := []string{w.status("cart").Run.ID, w.status("shop").Run.ID}
		w.settle()
		Expect(w.status("cart")).To(And(haveRuns("Task Succeeded", "Reconfigure Succeeded"), HaveField("History", ContainElement(HaveField("ID", runs[0])))))
		Expect(w.status("shop")).To(And(haveRuns("Reconfigure Succeeded", "Task Succeeded"), HaveField("History", ContainElement(HaveField("ID", runs[1])))))
		Expect(w.status("blocked")).To(And(havePending("memory RolledBack"), haveRuns("Task Failed", "Reconfigure RolledBack")))
		Expect([]int{w.jobsOf("blocked"), w.jobsOf("cart"), w.jobsOf("shop")}).To(HaveEach(1))
	})

	It("with an instance that was scaled to zero in its run", func() {
		w, _ := openStored("12-down-on-purpose.yaml")
		w.broken["7.2.10"] = true
		w.patch("cart", "spec: {replicas: 1}")
		w.during(3 * time.Minute)
		w.broken["7.2.10"] = false
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive))
	})

	It("with a Function that has changed", func() {
		w, _ := openStored("11-a-function-that-has-changed.yaml")
		w.now = monday.Add(day)
		w.install("render", "r.example.org/render:v3", "Active")
		w.settle()
		Expect(w.functionNews()).To(HaveExactElements(
			ContainSubstring(`from "r.example.org/render:v1"`), ContainSubstring(`from "r.example.org/render:v2"`)))
	})

	It("with conditions, a tally and linked runs", func() {
		w, _ := openStored("09-conditions-and-a-tally.yaml")
		w.now = monday.Add(2 * day)
		w.settle()
		Expect([]string{seenAs(w.recordObject("cart")), seenAs(w.fleetObject())}).To(HaveEach("Current UpToDate"))
		Expect(historyOf(w.dump())).To(And(HaveField("Complete", true), HaveField("Items", HaveLen(2))))
	})

	It("with a canary in its soak, and the last change of each instance", func() {
		w, _ := openStored("08-a-canary-in-its-soak.yaml")
		canary := w.on("7.2.10")
		Expect(canary).To(HaveLen(1))
		w.now = w.status(canary[0]).LastChange.SoakEndsAt.Add(-10 * time.Minute)
		w.settle()
		Expect(w.on("7.2.10")).To(Equal(canary))
		w.after(time.Hour)
		Expect(w.on("7.2.10")).To(HaveLen(2))
		Expect(w.status("first").LastChange).To(HaveField("From.Version", "7.2.9"))
	})

	It("with a Rollback hook and a smoke test whose pods have started", func() {
		w, _ := openStored("07-jobs-that-have-started.yaml")
		w.nameRunning()
		for _, job := range w.list(cluster.Job) {
			w.setStatus(job, jobEndedWithAPod)
		}
		w.until("testing", beIn(v1alpha1.PhaseRollingBack))
		w.until("unsticking", HaveField("Run.Hooks", ConsistOf(say("failed (DeadlineExceeded)"))))
	})

	It("with rehearsals, an advisory and an approval", func() {
		w, _ := openStored("06-rehearsals-and-names.yaml")
		w.nameRunning()
		w.now = w.status("rehearsing").Rehearsal.Run.PhaseSince.Add(time.Minute)
		w.until("rehearsing", beUpToDateOn("7.2.10"))
		Expect(w.status("rehearsing").History[0].Actions).To(ConsistOf(HaveField("By", "ada")))
		Expect(w.status("allergic")).To(wait(v1alpha1.ReasonRehearsalFailed))
	})

	It("with a run that was taken up again, and a failure of a deselected instance", func() {
		w, phases := openStored("05-interrupted-runs.yaml")
		w.nameRunning()
		Expect(phases).To(ConsistOf(v1alpha1.PhaseFailed, v1alpha1.PhaseVerifying))
		w.broken["deselected"] = true
		w.setStatus(w.list(cluster.Job)[0], `{conditions: [{type: Complete, status: "True"}]}`)
		w.settle()
		Expect(w.status("lost")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(w.status("deselected")).To(beIn(v1alpha1.PhaseFailed))
	})

	It("with instances that are unhealthy in a soak", func() {
		w, _ := openStored("03-ailing-in-a-soak.yaml")
		w.broken["down"], w.now = true, w.status("down").UnhealthySince.Add(10*time.Minute)
		w.tick()
		Expect(w.fleet().Message).To(ContainSubstring("halted, because it failed on looping/looping, which turned unhealthy"))
	})

	It("with a fleet and a record that were lost", func() {
		w, _ := openStored("04-after-a-lost-fleet.yaml")
		w.broken["failed"], w.now = true, w.now.Add(day)
		w.tick() // The records get their windows, and the fleet its policy's spec and an Event for its new words.
		Expect(slices.Collect(maps.Keys(w.written))).To(ConsistOf(v1alpha1.KindRecord, v1alpha1.KindFleet, cluster.Event.Kind))
		Expect(w.tick()).To(BeZero())
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonStateLost))
		Expect(w.explain("failed")).To(And(beIn(v1alpha1.PhaseFailed), say("kubectl maintenance restore")))
		Expect(w.status("recordless").UnknownStamp).NotTo(BeNil())
	})

	// Their instances are named after the phases.
	for _, file := range []string{"01-without-news.yaml", "02-with-news.yaml"} {
		It("with a record in each phase: "+file, func() {
			w, phases := openStored(file)
			Expect(phases).To(ConsistOf(v1alpha1.PhaseUpToDate, v1alpha1.PhaseWaiting, v1alpha1.PhaseSuspended, v1alpha1.PhaseBackingUp, v1alpha1.PhaseApplying,
				v1alpha1.PhaseVerifying, v1alpha1.PhaseRollingBack, v1alpha1.PhaseRestoring, v1alpha1.PhaseFailed, v1alpha1.PhaseUnmanaged))

			w.nameRunning()
			runs := map[string]string{}
			for _, name := range []string{"backingup", "applying", "verifying", "rollingback", "restoring"} {
				runs[name] = w.status(name).Run.ID
			}
			before := w.status("uptodate")
			before.Reason, before.Message = v1alpha1.ReasonNewerRuledOut, "7.4.1 is newer, but is not taken: allow: Patch does not reach it"
			before.Window, before.TimeZone = "Mon-Fri 08:00-20:00", "Europe/Zurich"
			w.broken["7.4.1"] = true
			w.settle()
			for name, id := range runs {
				outcome := map[bool]v1alpha1.Outcome{true: v1alpha1.OutcomeRolledBack, false: v1alpha1.OutcomeSucceeded}[name == "rollingback"]
				Expect(w.status(name).History[0]).To(And(HaveField("ID", id), HaveField("Outcome", outcome)), name)
			}
			Expect(w.written).NotTo(HaveKey("Backup"))
			after := w.status("uptodate")
			Expect(after.LastChange).To(And(HaveField("ID", before.History[0].ID), HaveField("Backup", before.History[0].Backup)))
			Expect(after.Conditions).To(ContainElement(And(HaveField("Type", v1alpha1.ConditionUpToDate),
				HaveField("Status", BeEquivalentTo("True")))))
			before.LastChange, before.Conditioned = after.LastChange, after.Conditioned
			Expect(after).To(Equal(before))
			Expect(w.status("failed")).To(And(wait(v1alpha1.ReasonVerificationFailed), HaveField("Failure", BeNil())))
			Expect([]v1alpha1.RecordStatus{w.status("waiting"), w.status("suspended"), w.status("unmanaged")}).To(
				HaveExactElements(wait(v1alpha1.ReasonWindowClosed), beIn(v1alpha1.PhaseSuspended), beIn(v1alpha1.PhaseUnmanaged)))
		})
	}
})
