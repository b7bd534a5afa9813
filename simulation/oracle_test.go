package simulation_test

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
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

// losses are what the oracle knows of an object that was deleted, or of a restore.
type losses struct {
	hasLost bool
	// lostRuns had a slot at the time.
	lostRuns map[string]lostRun
	// witnesses show that the fleet's status is lost. While one is left, no upgrade may start until a person accepts that.
	witnesses []types.UID
	// restoredAs maps the UID of an instance to the one that it has after a restore.
	restoredAs map[types.UID]types.UID
	// mustKeep has, by name, the restored instances whose history must stay.
	mustKeep map[string]types.UID
	// needsStamp marks the instances whose blocks now depend on a stamp that their tenant can remove.
	needsStamp             map[types.UID]bool
	haltsNeedTheirInstance bool
}

// A lostRun was surprised if a write for it may have been on its way.
type lostRun struct{ surprised bool }

// An oracle remembers what really happened, to hold the product's writes against.
type oracle struct {
	// healthy is what the provider has reported as Ready since we last wrote it.
	healthy map[target]bool
	// backups have succeeded, each for an instance.
	backups map[string]types.UID
	// blocked is what an instance may not take again, and halted what none may start, until someone forgives it.
	// A target that was rolled back for the whole fleet is halted under no instance.
	blocked, halted map[target]failure
	forgiven        time.Time
	// withdraws has the target of each request that would do that.
	withdraws map[string]string
	// listed are the failed runs that a fleet has stored.
	listed map[string]bool
	losses
	// stamps are those of the writes that have landed, and forged marks the instances whose tenant has touched one.
	stamps map[string]bool
	forged map[types.UID]bool
	// skips are the gates that each request names.
	skips     map[string][]v1alpha1.Gate
	announced map[target]time.Time
	// canary is the highest patch that the first wave has had. A wave may pass without, once somebody has meddled with it.
	canary    int
	meddled   bool
	mostSlots int
	stepped   bool
	// setBack is the most that the clock may have been ahead. A wait that began then lasts until the time has caught up.
	setBack time.Duration
	// outcomes counts the runs, to show that the seeds reach them all.
	outcomes map[v1alpha1.Outcome]int
}

func newOracle() oracle {
	return oracle{healthy: map[target]bool{}, backups: map[string]types.UID{}, stamps: map[string]bool{},
		blocked: map[target]failure{}, halted: map[target]failure{}, withdraws: map[string]string{}, listed: map[string]bool{},
		losses: losses{lostRuns: map[string]lostRun{}, mustKeep: map[string]types.UID{}, needsStamp: map[types.UID]bool{},
			restoredAs: map[types.UID]types.UID{}},
		forged: map[types.UID]bool{}, skips: map[string][]v1alpha1.Gate{}, announced: map[target]time.Time{}, outcomes: map[v1alpha1.Outcome]int{}}
}

// require names a promise by its number in docs/promises.md. 2 also stands for convergence, and 0 for an Operation that fails.
func (w *world) require(promise int, kept bool, format string, args ...any) {
	if !kept {
		panic(violation(fmt.Sprintf("promise %d is broken: ", promise) + fmt.Sprintf(format, args...)))
	}
}

// expect notes the state before a write, and returns the check to make once it has landed.
func (w *world) expect(op *operation, write *cluster.Object) func() {
	before, record, fleet := w.view(write), w.record(write.GetNamespace()), w.fleet()
	return func() {
		w.require(9, before != nil || write.GetResourceVersion() == "1", "%s %s is brought back", write.GetKind(), write.GetName())
		switch cluster.TypeOf(write) {
		case redis:
			w.checkInstance(op, before, w.view(write))
		case cluster.Record:
			w.checkRecord(record, w.record(write.GetNamespace()))
		case cluster.Fleet:
			w.checkFleet(op, fleet.Status, w.fleet().Status)
		case backupKind:
			w.require(9, before == nil, "backup %s is written twice", write.GetName())
			w.require(10, strings.HasPrefix(write.GetName(), "backup-"+write.GetNamespace()+"-"), "backup %s is in namespace %s", write.GetName(), write.GetNamespace())
		default:
			w.require(10, false, "a %s is written", write.GetKind())
		}
	}
}

func (w *world) checkBlame(out report.Output) {
	if out.Ledger == nil {
		return
	}
	for key, failedWrite := range out.Ledger.FailedWrites {
		w.require(2, !failedWrite.Refused || strings.HasPrefix(key, redis.Kind+" "), "%s is held for a refusal that is our own doing: %s", key, failedWrite.Message)
	}
}

func patchOf(v string) int { return must(strconv.Atoi(strings.TrimPrefix(v, "7.2."))) }

func (w *world) checkInstance(op *operation, before, after *cluster.Object) {
	w.require(9, before != nil, "instance %s is created", after.GetName())
	name, uid, to, annotations := before.GetName(), before.GetUID(), versionOf(after), before.GetAnnotations()
	stamp, expected := after.GetAnnotations()[v1alpha1.AnnotationLastWrite], before.DeepCopy()
	cluster.Set(expected, to, "spec", "version")
	cluster.Set(expected, stamp, "metadata", "annotations", v1alpha1.AnnotationLastWrite)
	expected.SetResourceVersion(after.GetResourceVersion())
	expected.SetGeneration(after.GetGeneration())
	w.require(9, reflect.DeepEqual(expected, after), "more than the version and the stamp of %s is written", name)

	record := w.record(name)
	run := record.Status.Run
	// No guard on the instance can stop a write that was sent before its record or its slot was lost.
	if id, _, _ := strings.Cut(stamp, "/"); w.lostRuns[id].surprised && (run == nil || run.ID != id || !holdsSlot(w.fleet().Status, id)) {
		return
	}
	// A rollback that is given up does not wait for its write, which may still land. The history then holds what it puts back.
	if slices.ContainsFunc(record.Status.History, func(past v1alpha1.PastRun) bool {
		return past.Outcome == v1alpha1.OutcomeFailed && stamp == past.ID+"/back" && past.From.Version == to && past.To.Version == versionOf(before)
	}) {
		return
	}
	w.require(4, run != nil && w.currentUID(record.Spec.Instance.UID) == uid, "%s is written while its record has no run", name)
	skips := func(gate v1alpha1.Gate) bool { return slices.Contains(w.skips[run.RequestedBy], gate) }
	w.require(1, !op.rules.suspended && annotations["crossplane.io/paused"] == "" && (annotations[v1alpha1.AnnotationSuspend] == "" || skips(v1alpha1.GateTenantSuspension)),
		"%s is written while it is suspended", name)
	_, slotLost := w.lostRuns[run.ID]
	w.require(5, holdsSlot(w.fleet().Status, run.ID) || slotLost && run.Phase == v1alpha1.PhaseRollingBack, "%s is written without a slot", name)
	delete(w.healthy, target{uid, to})
	if run.Phase == v1alpha1.PhaseRollingBack {
		w.require(4, to == run.From.Version && versionOf(before) == run.To.Version, "%s is rolled back to %s, but came from %s", name, to, run.From.Version)
		return
	}
	w.require(4, run.Phase == v1alpha1.PhaseApplying && run.From.Version == versionOf(before) && run.To.Version == to,
		"%s goes from %s to %s, but its record has %s from %s to %s", name, versionOf(before), to, run.Phase, run.From.Version, run.To.Version)
	w.require(8, !w.stamps[run.ID] || w.forged[uid], "run %s writes %s again after someone put it back", run.ID, name)
	if w.stamps[run.ID] = true; run.Kind == v1alpha1.RunRollback {
		return
	}

	w.require(6, patchOf(to) > patchOf(versionOf(before)), "%s goes down to %s", name, to)
	w.require(1, !op.rules.frozen || skips(v1alpha1.GateFreeze), "%s is written in a freeze", name)
	w.require(1, op.rules.open(annotations[v1alpha1.AnnotationWindow], op.decided) || skips(v1alpha1.GateWindow), "%s is written outside its window", name)
	w.require(1, !slices.Contains(op.rules.excluded, to), "%s takes %s, which is excluded", name, to)
	w.require(1, !slices.Contains(op.rules.dropped, to) || !op.isTick, "%s takes %s, which the source does not list", name, to)
	if name == w.instances[0] {
		w.canary = max(w.canary, patchOf(to))
	}
	w.require(1, !op.rules.waves || skips(v1alpha1.GateWaves) || w.meddled || w.canary >= patchOf(to), "%s takes %s ahead of the first wave", name, to)
	w.require(1, len(op.fleet.Spec.Halt) == 0, "%s is written during a halt", name)
	if op.rules.backup && !skips(v1alpha1.GateBackup) {
		w.require(7, run.Backup != nil && w.currentUID(w.backups[run.Backup.Name]) == uid, "%s is written without a backup that succeeded", name)
	}
	if failed, ok := w.blocked[target{uid, to}]; ok && (!w.needsStamp[uid] || !w.forged[uid]) {
		w.require(8, w.excused(failed), "%s takes %s again after its rollback", name, to)
	}
}

// excused is true of a failure that a person's word may cover. A clock that is stepped back can make a later one look earlier.
func (w *world) excused(f failure) bool {
	return !w.forgiven.IsZero() && (w.stepped || !f.started.After(w.forgiven))
}

func (w *world) checkRecord(before, after *v1alpha1.MaintenanceRecord) {
	s, name, uid := after.Status, after.Spec.Instance.Name, after.Spec.Instance.UID
	idle := slices.Contains([]v1alpha1.Phase{v1alpha1.PhaseWaiting, v1alpha1.PhaseSuspended, v1alpha1.PhaseFailed}, s.Phase)
	w.require(11, !idle || s.Reason != "" && s.Message != "", "%s is %s without a reason", name, s.Phase)
	w.require(4, after.Labels[v1alpha1.LabelPolicy] == "redis", "the record of %s loses the label by which ticks find it", name)
	w.require(11, s.Run == nil || !s.Run.Deadline.IsZero(), "the run of %s has no deadline", name)
	if w.currentUID(w.mustKeep[name]) == uid && !w.forged[uid] && before.UID == after.UID {
		w.require(8, len(s.History) >= len(before.Status.History), "%s loses its history with its UID", name)
	}
	for _, a := range s.Announced {
		w.announced[target{uid, a.Target}] = a.At.Time
	}
	if run := s.Run; run != nil && run.Kind == v1alpha1.RunUpgrade && w.rules.notice && !slices.Contains(w.skips[run.RequestedBy], v1alpha1.GateNotice) &&
		(before.Status.Run == nil || before.Status.Run.ID != run.ID) {
		at, ok := w.announced[target{uid, run.To.Version}]
		w.require(1, ok && !run.StartedAt.Time.Before(at.Add(notice)), "%s starts before its notice is over", name)
	}

	if was := before.Status.Run; was != nil && before.Spec.Instance.UID == uid && (s.Run == nil || s.Run.ID != was.ID) {
		w.require(4, len(s.History) > 0 && s.History[0].ID == was.ID, "run %s of %s is lost", was.ID, name)
		ended := s.History[0]
		failed := failure{run: ended.ID, started: ended.StartedAt.Time, stored: w.now}
		switch w.outcomes[ended.Outcome]++; ended.Outcome { //nolint:exhaustive // The others claim nothing.
		case v1alpha1.OutcomeSucceeded:
			w.require(7, w.healthy[target{uid, ended.To.Version}], "%s succeeds, but was never Ready on %s", name, ended.To.Version)
			if ended.Kind == v1alpha1.RunRollback {
				w.blocked[target{uid, ended.From.Version}] = failed
			}
		case v1alpha1.OutcomeRolledBack:
			w.require(7, w.healthy[target{uid, ended.From.Version}], "%s is rolled back, but was never Ready again on %s", name, ended.From.Version)
			w.blocked[target{uid, ended.To.Version}], w.halted[target{uid, ended.To.Version}] = failed, failed
		case v1alpha1.OutcomeFailed:
			if ended.Kind == v1alpha1.RunUpgrade {
				w.blocked[target{uid, ended.To.Version}], w.halted[target{uid, ended.To.Version}] = failed, failed
			}
		}
	}

	inFlight := 0
	for _, other := range w.instances {
		record, live := w.record(other), w.instance(other)
		if run := record.Status.Run; run != nil && run.Kind != v1alpha1.RunExternal && !w.lostRuns[run.ID].surprised && live != nil && live.GetUID() == w.currentUID(record.Spec.Instance.UID) {
			inFlight++
		}
	}
	w.require(5, inFlight <= w.mostSlots, "%d runs are in flight, with a budget of %d", inFlight, w.mostSlots)
}

func holdsSlot(fleet v1alpha1.FleetStatus, run string) bool {
	return slices.ContainsFunc(fleet.Slots, func(s v1alpha1.Slot) bool { return s.ID == run })
}

func (w *world) checkFleet(op *operation, before, after v1alpha1.FleetStatus) {
	for _, slot := range after.Slots {
		if holdsSlot(before, slot.ID) {
			continue
		}
		w.require(5, len(after.Slots) <= op.rules.budget, "a slot is granted as one of %d, with a budget of %d", len(after.Slots), op.rules.budget)
		if slot.Kind == v1alpha1.RunUpgrade {
			w.checkGrant(slot, after)
		}
	}
	for _, request := range after.Requests[min(len(before.Requests), len(after.Requests)):] {
		if version := w.withdraws[request.Name]; version != "" && !slices.Contains(op.rules.dropped, version) {
			w.halted[target{version: version}] = failure{started: request.StoredAt.Time}
		}
	}
	// A failure that the fleet has listed halts its target even when the instance is gone.
	for _, t := range after.Targets {
		for _, listed := range t.Failures {
			w.listed[listed.Run] = true
		}
	}
}

func (w *world) checkGrant(slot v1alpha1.Slot, fleet v1alpha1.FleetStatus) {
	exists := func(uid types.UID) bool {
		return slices.ContainsFunc(w.live(), func(o *cluster.Object) bool { return o.GetUID() == uid })
	}
	w.require(8, !slices.ContainsFunc(w.witnesses, func(uid types.UID) bool { return exists(uid) && !w.forged[uid] }),
		"%s gets a slot although the fleet's status was lost", slot.Instance)
	for t, failed := range w.halted {
		_, slotLost := w.lostRuns[failed.run]
		// A run without a slot leaves the fleet nothing to wait for, so a tick may not have seen its end yet.
		justEnded := slotLost && w.now.Sub(failed.stored) <= maxLag+maxSlow
		remembered := t.instance == "" || w.listed[failed.run] && !w.haltsNeedTheirInstance || exists(t.instance) && (!w.needsStamp[t.instance] || !w.forged[t.instance])
		w.require(8, t.version != slot.To.Version || !remembered || justEnded || holdsSlot(fleet, failed.run) || w.excused(failed),
			"%s gets a slot for %s, which is halted", slot.Instance, slot.To.Version)
	}
}
