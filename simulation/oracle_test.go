package simulation_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A target is a version on one instance.
type target struct {
	instance types.UID
	version  string
}

// A failure is a run that blocks or halts its target.
type failure struct {
	run string
	// started is by the function's clock, and stored by the true one.
	started, stored time.Time
}

// An oracle remembers what really happened, and judges the product's writes by that.
type oracle struct {
	// healthy is what the provider has reported as Ready since we last wrote it.
	healthy map[target]bool
	// backups and snapshots are keyed by name. upgradeBackups marks the backups on which an upgrade has relied.
	backups        map[string]backup
	snapshots      map[string]snapshot
	upgradeBackups map[string]bool
	// blocked is what an instance may not take again, and halted what none may start, until someone forgives it.
	// A version that was rolled back for the whole fleet is in halted with an empty instance.
	blocked, halted map[target]failure
	// resumed is keyed by target, and retried by instance. Both are by the function's clock.
	resumed, retried map[string]time.Time
	approvals        map[string]bool
	// withdraws has, for each request that rolls a version back for the whole fleet, that version.
	withdraws map[string]string
	// listed are the failed runs that a fleet has stored.
	listed map[string]bool
	// replaced has, for each run whose change has landed, the version that the instance had before.
	replaced map[string]string
	// begun and ended are the runs whose start, and whose end, a record has stored.
	begun, ended map[string]bool
	// begunAt is the true time at which each start was decided.
	begunAt map[string]time.Time
	// inconclusive are those that have ended without evidence either way.
	inconclusive map[string]bool
	// forged marks the instances whose tenant has touched our stamp, and edited those whose version changed outside a run.
	forged, edited map[types.UID]bool
	// overwritten marks those on which the second policy has replaced a stamp that we need.
	overwritten map[types.UID]bool
	// skips are the gates that each request names.
	skips     map[string][]v1alpha1.Gate
	announced map[target]time.Time
	// rendered has, for each unchanged hotfix, the composites that it lists, as they then were.
	rendered map[string]map[string]*cluster.Object
	// canary is the highest release that the first wave has had.
	// Once someone has meddled with that wave's instance, later waves may rightly go ahead of it.
	canary, sideCanary int
	meddled            bool
	// mostSlots is the highest budget so far, because a lower one takes no slot back.
	mostSlots int
	// setBack is the most that the function's clock may have been ahead.
	// A wait that began then lasts until the true time has caught up.
	setBack    time.Duration
	hookedRuns map[hookRound]*hookedRun
	// smokeFailed marks the instances whose last smoke test has failed.
	smokeFailed map[string]bool
	// unstuck are the runs whose Rollback hook has replaced a stuck pod.
	unstuck map[string]bool
	// rehearsals has the last time at which a copy of an instance was Ready on a version.
	rehearsals map[target]time.Time
	// reached counts what has happened, to show that the seeds get everywhere.
	reached map[string]int
	// acted has the words of the features outside the policy that have done something.
	acted map[string]bool
	// changing marks the runs of either policy that have written, and addonStamps has those of the second.
	changing, addonStamps map[string]bool
	hadVice               map[string]bool
	hadQuota, hadRefusal  bool
	// askedUpkeep is keyed as a run's requestedBy, and reconfigures marks the runs for settings that have ended.
	askedUpkeep  map[string]askedUpkeep
	reconfigures map[string]bool
	// made has the times of the last day's creates, by instance and kind.
	made map[string][]time.Time

	// activated has the revisions of each Function, in the order in which they became active.
	activated map[string][]string

	lossFacts
	restoreFacts
	truthFacts
	calendarFacts
}

func newOracle() oracle {
	return oracle{
		healthy: map[target]bool{}, backups: map[string]backup{}, snapshots: map[string]snapshot{}, upgradeBackups: map[string]bool{},
		blocked: map[target]failure{}, halted: map[target]failure{}, withdraws: map[string]string{}, listed: map[string]bool{},
		replaced: map[string]string{}, ended: map[string]bool{}, inconclusive: map[string]bool{}, forged: map[types.UID]bool{}, edited: map[types.UID]bool{},
		begun: map[string]bool{}, begunAt: map[string]time.Time{},
		overwritten: map[types.UID]bool{}, activated: map[string][]string{},
		skips: map[string][]v1alpha1.Gate{}, announced: map[target]time.Time{}, reached: map[string]int{},
		rendered:   map[string]map[string]*cluster.Object{},
		hookedRuns: map[hookRound]*hookedRun{}, rehearsals: map[target]time.Time{},
		unstuck: map[string]bool{}, smokeFailed: map[string]bool{}, lossFacts: newLossFacts(), restoreFacts: newRestoreFacts(),
		resumed: map[string]time.Time{}, retried: map[string]time.Time{}, approvals: map[string]bool{}, acted: map[string]bool{},
		changing: map[string]bool{}, addonStamps: map[string]bool{}, hadVice: map[string]bool{}, made: map[string][]time.Time{},
		askedUpkeep: map[string]askedUpkeep{}, reconfigures: map[string]bool{}, calendarFacts: newCalendarFacts(),
		truthFacts: truthFacts{wasDown: map[types.UID]bool{}, wasBare: map[types.UID]bool{},
			passedBy: map[string]*operation{}, landed: map[string]time.Time{}},
	}
}

// require names a promise by its number in docs/promises.md. 2 also stands for convergence, and 0 for an Operation that fails.
func (w *world) require(promise int, kept bool, format string, args ...any) {
	if kept || w.firstBroken != "" {
		return
	}
	w.firstBroken = violation(fmt.Sprintf("promise %d is broken: ", promise) + fmt.Sprintf(format, args...))
	if w.log("%s", w.firstBroken); !w.goesOn {
		panic(w.firstBroken)
	}
}

// expect notes the state before a write, and returns the check to make once it has landed.
func (w *world) expect(op *operation, write *cluster.Object) func() {
	namespace, name := write.GetNamespace(), write.GetName()
	before, record, fleet := w.view(write), w.record(namespace), w.fleet()
	return func() {
		w.require(9, before != nil || write.GetResourceVersion() == "1", "%s %s is brought back", write.GetKind(), name)
		t := cluster.TypeOf(write)
		if before == nil {
			w.checkRepeats(write)
		}
		if w.twoPolicies && (t == redis || t == holderKind) && !isRehearsal(write) {
			w.checkTurn(op, name)
		}
		if w.calendared {
			w.checkUnderCalendars(op, write, before)
		}
		switch task, _ := taskOf(write); {
		case isSibling(op.policy):
			return
		case op.policy == observer:
			w.checkObserves(write)
			return
		case op.policy == addon:
			w.noteAddonStamp(write)
			return
		case isRehearsal(write):
			w.checkRehearsalWrite(write)
			return
		case ownsChore(write):
			return
		case task != "":
			w.checkTaskObject(op, write)
			return
		case t == redis && hasOnlyUpkeep(write):
			w.checkUpkeepWrite(op, write, before)
			return
		}
		switch t {
		case cluster.Job:
			w.checkHook(op, write)
		case redis, w.versionedKind():
			if stamp := stampOn(write); w.landed[stamp].IsZero() {
				w.landed[stamp] = w.now
			}
			w.checkInstance(op, write, before)
		case cluster.Record:
			w.checkTruth(op, record, w.record(namespace))
			w.checkRecord(op, record, w.record(namespace))
			w.checkRecordConditions(op, before, w.view(write))
		case cluster.Fleet:
			w.checkFleet(op, fleet.Status, w.fleet().Status)
			w.checkFleetConditions(op, before, w.view(write))
		case w.backupKind():
			w.require(9, before == nil, "backup %s is written twice", name)
			w.require(10, strings.HasPrefix(name, "backup-"+namespace+"-"), "backup %s is in namespace %s", name, namespace)
		case w.restoreKind():
			w.checkCopy(op, write)
		default:
			w.require(9, false, "%s %s is written, which the policy does not name", write.GetKind(), name)
		}
	}
}

// checkBlame makes sure that the ledger holds a refusal only against the kinds that this world ever refuses.
func (w *world) checkBlame(out report.Output) {
	if out.Ledger == nil {
		return
	}
	for key, failed := range out.Ledger.FailedWrites {
		overQuota := w.hadQuota && strings.Contains(failed.Message, "exceeded quota")
		badValue := w.hadRefusal && strings.HasPrefix(key, redis.Kind+" ")
		w.require(2, !failed.Refused || overQuota || badValue || strings.HasPrefix(key, w.versionedKind().Kind+" "),
			"%s is held for a refusal that is our own doing: %s", key, failed.Message)
	}
}

// stampIsLost excuses only what we could have known from the stamp alone.
func (w *world) stampIsLost(uid types.UID) bool { return w.forged[uid] || w.overwritten[uid] }

func (w *world) skipped(run *v1alpha1.Run, gate v1alpha1.Gate) bool {
	return slices.Contains(w.skips[run.RequestedBy], gate) || run.RequestedBy == v1alpha1.ByAnnotation && skippedOnRequest(run, gate)
}

// excused is true of a failure whose run had begun when a person forgave it. The product goes by the time of the failure,
// which a clock that was set back in the run can make earlier than its start, by the size of that jump.
// So once the clock has jumped, a retry or a resume also covers the runs that begin in the next 40 minutes.
func (w *world) excused(f failure, forgiven time.Time) bool {
	return !forgiven.IsZero() && !f.started.After(forgiven.Add(2*w.setBack))
}
