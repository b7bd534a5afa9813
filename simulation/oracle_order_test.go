package simulation_test

import (
	"reflect"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// This file has the order in a calendar's group, where the comment of CalendarSpread.Order promises it.
// A sibling is so plain that the oracle can tell by itself what is due. Of the first policy, it counts what a record says is in line.

const (
	reachedInOrder = "a run that had waited for an earlier policy"

	// An earlier policy is waited for if its tick has run within tickedWithin, or if an edit is younger than readsWithin.
	tickedWithin, readsWithin = 15 * time.Minute, 5 * time.Minute
	yieldsAtMost              = 14 * 24 * time.Hour
)

type orderFacts struct {
	// lastTick is the last of each policy that has ended, and has stored all that it had to tell the others.
	lastTick map[string]endedTick
	// noticed is when such a tick first had a sibling's release.
	noticed map[string]time.Time
	// yielded is when an instance, by "policy tenant", has first said that it waits for its group, since its last planned run.
	yielded map[string]time.Time
}

type endedTick struct {
	sight
	read, ended time.Time
	// inLine has the first policy's records that lacked only a slot, and rules the policy that they were judged by.
	inLine []*v1alpha1.MaintenanceRecord
	rules  rules
}

func newOrderFacts() orderFacts {
	return orderFacts{lastTick: map[string]endedTick{}, noticed: map[string]time.Time{}, yielded: map[string]time.Time{}}
}

// dueWork is what only a turn, or a canary, still holds.
type dueWork struct {
	policy, tenant string
	// since is the latest time at which it can have come due.
	since     time.Time
	hasCanary bool
}

func (w *world) noteTick(op *operation) {
	if ledger := op.output.Ledger; ledger != nil && (putsOffFleet(op) || ledger.Suspects[fleetKey(op)] > 0) ||
		op.read.Before(w.lastTick[op.policy].read) {
		return
	}
	w.lastTick[op.policy] = endedTick{sight: op.sight, read: op.read, ended: w.now, inLine: w.inLine(op), rules: op.rules}
	for _, s := range w.siblings {
		if s.name == op.policy && op.read.After(s.editedAt) && w.noticed[s.offered()].IsZero() {
			w.noticed[s.offered()] = w.now
		}
	}
}

// inLine leaves out a record that the tick has not judged as it is, and one that may be in line for a rollback or a restore.
func (w *world) inLine(op *operation) (records []*v1alpha1.MaintenanceRecord) {
	repairs := func(r v1alpha1.Request) bool { return r.Rollback != nil || r.Restore != nil }
	if !w.calendared || op.policy != w.policyName || slices.ContainsFunc(w.fleet().Status.Requests, repairs) {
		return nil
	}
	for _, name := range w.instances {
		record, seen := w.record(name), op.seen[name].record
		wrote := slices.ContainsFunc(op.applied, func(ref opsv1alpha1.AppliedResourceRef) bool { return ref.Name == record.Name })
		judged := wrote || seen != nil && seen.GetResourceVersion() == record.ResourceVersion &&
			!w.leftToNextTick(op, record) && !doubts(op, record)
		waits := []v1alpha1.Reason{v1alpha1.ReasonBudgetFull, v1alpha1.ReasonGroupBusy}
		if judged && record.Status.Watched == nil && record.Status.Run == nil && slices.Contains(waits, record.Status.Reason) {
			records = append(records, record)
		}
	}
	return records
}

func (w *world) noteYield(op *operation, tenant string, reason v1alpha1.Reason) {
	key := op.policy + " " + tenant
	if (reason == v1alpha1.ReasonEarlierInGroup || reason == v1alpha1.ReasonGroupBusy) && w.yielded[key].IsZero() {
		w.yielded[key] = op.decided
	}
}

// hasTold is true if a policy's last tick has read all edits, and an Operation can see what it has stored.
func (w *world) hasTold(op *operation, tick endedTick, edited time.Time) bool {
	return tick.settled.After(plan.Latest(edited, w.calendarsEditedAt, w.checkChangedAt)) && !tick.ended.After(op.sight.settled)
}

// isWaitedFor is false of a sibling whose tick has stopped, or has left an edit unread for too long.
func (w *world) isWaitedFor(op *operation, s *sibling) bool {
	edited, tick := plan.Latest(w.calendarsEditedAt, s.editedAt), w.lastTick[s.name]
	if w.hasTold(op, tick, edited) {
		// A tick before the window has told of the work in it.
		return w.now.Sub(tick.read) < tickedWithin || !s.rules.open("", w.now.Add(-tickedWithin))
	}
	// An edit of a calendar may undo one that the sibling never read. Then only its last tick counts.
	isNew := s.editedAt.Equal(edited) || w.now.Sub(tick.read) < tickedWithin
	return isNew && w.now.Sub(edited) < readsWithin && !edited.After(op.sight.settled)
}

// dueWork is empty once the clock has jumped, because the policies compare times of each other.
func (w *world) dueWork(op *operation) (all []dueWork) {
	if w.setBack > 0 {
		return nil
	}
	for _, s := range w.siblings {
		if !w.isWaitedFor(op, s) || !s.rules.open("", w.now) || w.broken[s.offered()] || w.fleetOf(s.name).Status.Reason != "" {
			continue
		}
		for _, tenant := range s.tenants {
			if since, due := w.dueSince(op, s, tenant); due {
				all = append(all, dueWork{policy: s.name, tenant: tenant, since: since, hasCanary: !s.rules.atOnce})
			}
		}
	}
	tick := w.lastTick[w.policyName]
	if !w.hasTold(op, tick, time.Time{}) || w.now.Sub(tick.read) >= tickedWithin || !reflect.DeepEqual(tick.rules, w.rules) ||
		w.fleet().Status.Reason != "" {
		return all
	}
	for _, record := range tick.inLine {
		name := record.Spec.Instance.Name
		if instance := w.service(name).instance; instance != nil && record == w.record(name) &&
			w.rules.open(instance.GetAnnotations()[v1alpha1.AnnotationWindow], w.now) {
			all = append(all, dueWork{policy: w.policyName, tenant: name, since: w.now})
		}
	}
	return all
}

func (w *world) dueSince(op *operation, s *sibling, tenant string) (since time.Time, due bool) {
	instance, status := w.instanceUnder(s.name, tenant), w.recordUnder(s.name, tenant).Status
	due = cluster.String(instance, "spec", "version") != s.offered() && isReady(instance) &&
		status.Run == nil && status.Failure == nil && status.Setback == nil && status.UnknownStamp == nil
	if since = w.noticed[s.offered()]; since.IsZero() {
		since = w.now
	}
	var changed time.Time
	for _, r := range w.runs {
		if r.uid == instance.GetUID() {
			changed = plan.Latest(changed, r.ended)
		}
	}
	for _, c := range op.sight.calendars {
		held := c.isFrozen(w.now) || w.now.Sub(changed) < c.rest
		// Its canary may be another instance, which a calendar holds or whose soak outlasts the window. Only a tick after a freeze tells.
		behindCanary := !s.rules.atOnce && (c.rest > 0 || c.frozenUntil.After(w.lastTick[s.name].read) || s.rules.mornings)
		if c.selectsPolicy(s.name) && (c.invalid || behindCanary) || c.binds(s.name, tenant) && held {
			due = false
		}
	}
	return plan.Latest(since, changed), due
}

// criticalDeadline is that of the flaw which the first release fixes.
var criticalDeadline = time.Date(2027, time.March, 4, 0, 0, 0, 0, time.UTC)

// cannotWait is true of a run at its tenant's own time, and of one whose deadline no later window would keep.
// Behind an earlier policy it would lapse, or come too late. The hours allow for a daily window.
func (w *world) cannotWait(op *operation, r *knownRun) bool {
	near := func(deadline time.Time) bool { return deadline.Sub(op.decided) <= overruledWithin+12*time.Hour }
	return atTenantsTime(r.Run) || r.To.Task == certificate && near(w.expiryIn(op, r.tenant)) ||
		w.isFix(op, r) && numberOf(versionIn(r.From)) < firstRelease && near(criticalDeadline)
}

// checkOrder judges the start of a planned run by the first calendar that has an order, because that one wins over any other.
func (w *world) checkOrder(op *operation, r *knownRun) {
	key := op.policy + " " + r.tenant
	yielded := w.yielded[key]
	delete(w.yielded, key)
	at := slices.IndexFunc(op.sight.calendars, func(c calendar) bool { return !c.invalid && c.order != nil })
	if at < 0 || w.skipped(r.Run, v1alpha1.GateSpread) || w.cannotWait(op, r) {
		return
	}
	c := op.sight.calendars[at]
	group, earlier := c.groupOf(op.policy, r.tenant), c.order[:max(slices.Index(c.order, op.policy), 0)]
	if !yielded.IsZero() && len(earlier) > 0 {
		w.reached[reachedInOrder]++
	}
	lostWindow := !yielded.IsZero() && !w.sameWindow(op, r.tenant, yielded, op.decided)
	for _, due := range op.sight.due {
		if group == "" || !slices.Contains(earlier, due.policy) || c.groupOf(due.policy, due.tenant) != group {
			continue
		}
		passedOver := lostWindow && (due.since.After(yielded) || op.decided.Sub(yielded) >= yieldsAtMost)
		// The end of a canary's soak may fall outside the later policy's window.
		mayBeLater := due.hasCanary && (w.skipped(r.Run, v1alpha1.GateWindow) || w.hasWindows(op, r.tenant))
		w.require(1, passedOver || mayBeLater, "%s starts on %s, although %s comes first in %q and has work due on %s",
			op.policy, r.tenant, due.policy, group, due.tenant)
	}
}
