package functions_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	stoppableBackup = `backup: {k8up: {paths: "['/data/data']", stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.replicas == 0"}}}`
	// assumedArrival leaves out the proof of arrival, which these specs are not about.
	assumedArrival = "verify: {assumeArrival: true}"
	noBackup       = "backup: {none: {}}"
)

// linesWorld has the instance cart on one version, and a policy without a backup that may take it to any of the others.
func linesWorld(from, offered string, specs ...string) *world {
	GinkgoHelper()
	w := newDefaultWorld(append([]string{offeringWith("allow: Major", offered), assumedArrival, "rollout: {waves: [{name: all}]}"}, specs...)...)
	w.add("cart", on(from))
	return w
}

// namingBackup makes a restore name the backup from before an instance's last upgrade, which another version took.
func (w *world) namingBackup(name, request string) string {
	GinkgoHelper()
	history := w.status(name).History
	at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool { return run.Kind == v1alpha1.RunUpgrade })
	return strings.Replace(request, "restore: {", "restore: {backup: "+history[at].Backup.Name+", ", 1)
}

var _ = Describe("A change of the release line", func() {
	DescribeTable("waits for a backup, and goes once the policy has the line that the record gives", func(from, to string) {
		w := linesWorld(from, to)
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonBackupNeeded), say(noBackup), HaveField("Version.Current", from)))
		w.edit(noBackup)
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn(to))
		Expect(w.written).NotTo(HaveKey("Backup"))
	}, Entry(nil, "14.18", "17.5"), Entry(nil, "7.2.11", "7.4.7"), Entry(nil, "8.0.mysql_aurora.3.04.0", "8.0.mysql_aurora.3.10.1"))

	It("waits for a backup when Git asks for it", func() {
		w := linesWorld("14.18", "17.5", offeringWith("desired: instance.spec.wanted", "14.18 15.13 17.5"))
		w.patch("cart", wanting("17.5"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonBackupNeeded), HaveField("Version.Current", "14.18")))
	})

	DescribeTable("is not what a smaller change is", func(from, to string) {
		w := linesWorld(from, to)
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn(to))
	}, Entry(nil, "16.8", "16.9"), Entry(nil, "7.2.8", "7.2.11"), Entry(nil, "8.0.mysql_aurora.3.04.0", "8.0.mysql_aurora.3.04.4"))

	DescribeTable("is not undone by itself, and no rollback is offered", func(from, to string) {
		w := linesWorld(from, to, noBackup)
		w.broken[to] = true
		w.settle()
		Expect(w.version("cart")).To(Equal(to))
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("needs --confirm"), Not(say("maintenance rollback"))))
	}, Entry(nil, "7.2.11", "7.4.7"), Entry(nil, "15.13", "16.9"), Entry(nil, "8.0.mysql_aurora.3.04.0", "8.0.mysql_aurora.3.10.1"))

	It("is undone by itself where the policy says so", func() {
		w := linesWorld("7.2.11", "7.4.7", noBackup, "onMinorFailure: Rollback")
		w.broken["7.4.7"] = true
		w.settle()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.11")))
	})
})

var _ = Describe("A policy that halts on a failure", func() {
	It("offers no rollback of the failed instance", func() {
		w := linesWorld("16.8", "16.9", "onFailure: Halt")
		w.broken["16.9"] = true
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("spec.onFailure is Halt"), Not(say("maintenance rollback"))))
	})
})

var _ = Describe("A rollback on request to another release line", func() {
	const (
		plain     = "{instances: [cart/cart], rollback: {}}"
		confirmed = "{instances: [cart/cart], rollback: {confirm: true}}"
		skipping  = "{name: bare, instances: [cart/cart], rollback: {confirm: true}, skip: [Backup]}"
	)
	var w *world
	var fromBefore string
	BeforeEach(func() {
		w = linesWorld("15.13", "16.9", stoppableBackup)
		w.settle()
		fromBefore = w.status("cart").History[0].Backup.Name
		w.after(2 * day)
	})

	It("is refused until it is confirmed", func() {
		Expect(w.refusal(plain)).To(MatchError(And(ContainSubstring("cart/cart"), ContainSubstring("request.rollback.confirm (--confirm)"))))
		Expect(w.refusal("rollback: {target: '16.9'}")).To(MatchError(ContainSubstring("--confirm")))
	})

	It("is refused while its upgrade is still in flight", func() {
		w.edit(offeringWith("allow: Major", "17.5"))
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		Expect(w.refusal("rollback: {target: '17.5'}")).To(MatchError(ContainSubstring("--confirm")))
	})

	It("leaves out only the instances that would cross a line", func() {
		w.add("near", on("16.8"))
		w.settle()
		out := w.request("rollback: {target: '16.9'}")
		Expect(out.CoveredInstances).To(ConsistOf(HaveField("Instance", "near/near")))
		Expect(out.LeftOutInstances).To(ConsistOf(And(HaveField("Instance", "cart/cart"), HaveField("Why", HaveSuffix("(--confirm)")))))
		w.settle()
		Expect([]string{w.version("cart"), w.version("near")}).To(Equal([]string{"16.9", "16.8"}))
		Expect(w.written).To(HaveKeyWithValue("Backup", 2), "only the two upgrades took one")
	})

	It("proves a backup first, and keeps the one from before the upgrade restorable", func() {
		w.request(confirmed)
		w.until("cart", HaveField("LastBackup.Version", "16.9"))
		Expect(w.version("cart")).To(Equal("16.9"))
		w.settle()
		Expect(w.status("cart").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("To.Version", "15.13"), HaveField("Backup.Version", "16.9")))
		w.request("{name: data, instances: [cart/cart], restore: {confirm: cart}}")
		w.settle()
		Expect(w.status("cart").LastRestored).To(HaveField("Backup", fromBefore))
	})

	It("offers the backup from before the upgrade if the old version cannot start", func() {
		w.broken["15.13"] = true
		w.request(confirmed)
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say("--backup "+fromBefore)))
	})

	It("changes nothing if its backup fails, and says how to go without", func() {
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "the bucket is full") }
		w.request(confirmed)
		w.settle()
		Expect(w.version("cart")).To(Equal("16.9"))
		Expect(w.status("cart").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeBackupFailed), say("--skip Backup")))
		w.request(skipping)
		w.settle()
		Expect(w.version("cart")).To(Equal("15.13"))
	})

	It("is refused under a policy that says nothing of backups, unless it skips the backup", func() {
		w.edit("backup: null")
		Expect(w.refusal(confirmed)).To(MatchError(And(ContainSubstring("spec.backup"), ContainSubstring("--skip Backup"))))
		w.request(skipping)
		w.settle()
		Expect(w.version("cart")).To(Equal("15.13"))
	})

	It("goes under a policy that takes no backups", func() {
		w.edit(noBackup)
		w.request(confirmed)
		w.settle()
		Expect(w.version("cart")).To(Equal("15.13"))
	})
})

var _ = Describe("The way forward after a failed rollback", func() {
	It("passes the canary, and the need for a backup", func() {
		w := linesWorld("7.2.11", "7.4.7", noBackup, "onMinorFailure: Rollback", "rollout: null")
		w.broken["7.4.7"] = true
		w.until("cart", beIn(v1alpha1.PhaseRollingBack))
		w.broken["7.2.11"] = true
		w.edit("backup: null")
		w.settle()
		Expect(w.explain("cart")).To(say("--version 7.4.7 --skip Backup,Halt,Health,Waves,Window"))
		w.broken["7.4.7"] = false
		w.request("{instances: [cart/cart], hotfix: {versions: [7.4.7]}, skip: [Backup, Halt, Health, Waves, Window]}")
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.4.7"))
	})
})

var _ = Describe("A restore of another version's backup", func() {
	It("is refused unless it names the backup", func() {
		w := newWorld(stoppableBackup)
		w.add("cart")
		w.settle()
		name := w.status("cart").History[0].Backup.Name
		Expect(w.refusal("{instances: [cart/cart], restore: {confirm: cart}}")).To(MatchError(And(
			ContainSubstring("was taken on 7.2.8, but the instance has 7.2.10"), ContainSubstring("--backup "+name))))
		Expect(w.request("{instances: [cart/cart], restore: {confirm: cart, backup: " + name + "}}").Warning).To(ContainSubstring("was taken on 7.2.8"))
		w.settle()
		Expect(w.status("cart").LastRestored).To(HaveField("Backup", name))
	})
})

var _ = Describe("A rollback that keeps losing its race", func() {
	var w *world
	var name string
	outrun := func(ticks int) {
		for range ticks {
			w.tickWithOutcome(func() { w.patch(name, fmt.Sprintf("status: {heartbeat: %d}", w.now.Unix())) })
		}
	}
	BeforeEach(func() {
		w, name, _ = verifyingABadVersion()
		w.until(name, beIn(v1alpha1.PhaseRollingBack))
		outrun(3)
	})

	It("never overwrites an edit that comes between its read and its write", func() {
		for range 3 {
			w.now = w.now.Add(time.Minute)
			w.tickWithOutcome(func() { w.patch(name, on("7.2.20")) })
			Expect(w.version(name)).To(Equal("7.2.20"))
		}
	})

	It("lands once the instance is quiet", func() {
		outrun(3)
		Expect(w.status(name)).To(And(beIn(v1alpha1.PhaseRollingBack), say("changes so often")))
		for range 3 {
			w.tickWithOutcome(func() {})
		}
		Expect(w.version(name)).To(Equal("7.2.8"))
	})

	It("fails at its deadline, and says why", func() {
		outrun(40)
		Expect(w.status(name)).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say("changes so often"), say("make the change yourself")))
	})
})

var _ = Describe("A resume without a target", func() {
	It("forgives no failure, however often it is run", func() {
		w, _, others := haltedWorld()
		w.decide("halt: [{reason: incident}]")
		Expect(w.resume("")).To(HaveField("Lifted", halting("")))
		Expect(w.resume("")).Error().To(MatchError(And(ContainSubstring("nothing was lifted"), ContainSubstring("rollout resume redis 7.2.9"))))
		w.settle()
		Expect(w.status(others[0])).To(And(wait(v1alpha1.ReasonRolloutHalted), HaveField("History", BeEmpty())))
	})

	It("leaves a person's halt of a target", func() {
		w := newWorld()
		w.settle()
		w.decide("halt: [{target: 7.2.10}]")
		Expect(w.resume("")).Error().To(MatchError(ContainSubstring("To lift that, run: kubectl maintenance rollout resume redis 7.2.10")))
		Expect(w.resume("7.2.10")).To(HaveField("Left", BeEmpty()))
	})
})
