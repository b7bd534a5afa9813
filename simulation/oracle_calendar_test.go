package simulation_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file follows the runs of all policies, and holds them against the calendars that each Operation could see.

// calendarHolds are what a record must have said in some seed, or the checks would pass only because nothing is ever held.
var calendarHolds = []v1alpha1.Reason{v1alpha1.ReasonFrozen, v1alpha1.ReasonResting, v1alpha1.ReasonGroupBusy,
	v1alpha1.ReasonEarlierInGroup, v1alpha1.ReasonInvalidCalendar, v1alpha1.ReasonCalendarUnreadable}

func reachedHold(reason v1alpha1.Reason) string { return "a sibling that says " + string(reason) }

// calendarFacts are what the oracle knows of all policies. Its maps are keyed by their names.
type calendarFacts struct {
	runs []*knownRun
	// lastRead is what the last tick that wrote a fleet could see.
	lastRead map[string]reading
	orderFacts
	// busyTicks counts the ticks in a row that have written although nothing moved.
	busyTicks map[string]int
}

func newCalendarFacts() calendarFacts {
	return calendarFacts{lastRead: map[string]reading{}, orderFacts: newOrderFacts(), busyTicks: map[string]int{}}
}

// A reading is blind if the check had failed. It is bound if a calendar selected the policy when they could last be read.
type reading struct{ blind, bound bool }

// A knownRun is one that a record has stored.
type knownRun struct {
	*v1alpha1.Run
	policy, tenant string
	uid            types.UID
	// started and ended are by the function's clock.
	started, ended time.Time
	// bound are the groups in which it has taken its turn. Shown has the true time since when its policy knows it to be in a group.
	bound []string
	shown map[string]time.Time
	// wrote is true once it has changed its instance, and forgotten while the record that told of that is lost.
	wrote, forgotten bool
}

// A sight is what an Operation could see when it began.
type sight struct {
	reading
	calendars []calendar
	// settled is the true time up to which its cache had everything.
	settled time.Time
	// underWay are the runs, and due the work of siblings, that it must have known of.
	underWay map[*knownRun][]string
	due      []dueWork
}

func (s sight) groupsOf(policy, tenant string) (groups []string) {
	for _, c := range s.calendars {
		if group := c.groupOf(policy, tenant); group != "" {
			groups = append(groups, group)
		}
	}
	return groups
}

// look is called just before an Operation's first step. Only a tick asks how the check has ended, and the others go by the last tick.
func (w *world) look(op *operation) {
	last, known := w.lastRead[op.policy]
	op.sight = sight{reading: last, settled: w.now}
	if len(w.lagging) > 0 {
		op.sight.settled = w.lagging[0].at.Add(-time.Nanosecond)
	}
	if op.isTick || !known {
		op.sight.blind = w.checkFails
	}
	if op.sight.blind {
		return
	}
	for o := range must(runner.View{Store: w.cache}.List(cluster.Calendar, "", nil)) {
		op.sight.calendars = append(op.sight.calendars, w.stored[o])
	}
	op.sight.bound = slices.ContainsFunc(op.sight.calendars, func(c calendar) bool { return c.selectsPolicy(op.policy) })
	w.releaseOrphans(op)
	op.sight.underWay, op.sight.due = w.shownRuns(op.sight.settled), w.dueWork(op)
}

func (w *world) runNamed(id string) *knownRun {
	if at := slices.IndexFunc(w.runs, func(r *knownRun) bool { return r.ID == id }); at >= 0 {
		return w.runs[at]
	}
	return nil
}

// checkUnderCalendars judges a write of any policy that has landed.
func (w *world) checkUnderCalendars(op *operation, write, before *cluster.Object) {
	id, direction, _ := strings.Cut(stampOn(write), "/")
	switch task, taskRun := taskOf(write); {
	case op.policy == observer, isRehearsal(write), ownsChore(write):
	case cluster.TypeOf(write) == cluster.Fleet:
		if op.isTick {
			w.lastRead[op.policy] = op.sight.reading
		}
		w.checkPagesForNoWait(op)
	case cluster.TypeOf(write) == cluster.Record:
		w.followRun(op, convert[v1alpha1.MaintenanceRecord](w, w.view(write)))
	case task != "":
		w.checkChangeBy(op, w.runNamed(taskRun), true)
	case id != "" && before != nil && !reflect.DeepEqual(before.Object["spec"], w.view(write).Object["spec"]):
		w.checkChangeBy(op, w.runNamed(id), direction == "forward")
	}
}

func (w *world) followRun(op *operation, record *v1alpha1.MaintenanceRecord) {
	s, tenant := record.Status, record.Spec.Instance.Name
	if isSibling(op.policy) && slices.Contains(calendarHolds, s.Reason) {
		w.reached[reachedHold(s.Reason)]++
	}
	w.noteYield(op, tenant, s.Reason)
	for _, past := range s.History {
		if r := w.runNamed(past.ID); r != nil {
			if r.forgotten, r.policy = false, op.policy; r.ended.IsZero() {
				r.ended = op.decided
			}
		}
	}
	if s.Run == nil || s.Run.Kind == v1alpha1.RunBackup {
		return
	}
	r := w.runNamed(s.Run.ID)
	if r == nil {
		r = &knownRun{Run: s.Run, policy: op.policy, tenant: tenant, uid: record.Spec.Instance.UID, started: op.decided,
			shown: map[string]time.Time{}}
		if isPlanned(r.Kind) && !r.RecordLost {
			w.checkCalendarGates(op, r, "starts")
			w.checkTakesItsTurn(op, r)
			w.checkOrder(op, r)
		}
		w.runs = append(w.runs, r)
	}
	for _, group := range op.sight.groupsOf(op.policy, tenant) {
		if r.shown[group].IsZero() {
			r.shown[group] = w.now
		}
	}
}

func (w *world) checkChangeBy(op *operation, r *knownRun, forward bool) {
	if r == nil {
		return // The other checks tell of a write that has no run.
	}
	if forward && isPlanned(r.Kind) {
		w.checkCalendarGates(op, r, "writes")
		w.checkWritesAlone(op, r)
		w.checkRest(op, r)
	}
	r.wrote = true
}

func (w *world) checkCalendarGates(op *operation, r *knownRun, does string) {
	// Only a fleet remembers that there are calendars. So a policy that has a new name, or has lost its fleet, is not bound.
	w.require(1, !op.sight.blind || !op.sight.bound, "%s %s on %s, although its calendars can no longer be read", op.policy, does, r.tenant)
	for _, c := range op.sight.calendars {
		w.require(1, !c.invalid || !c.selectsPolicy(op.policy), "%s %s on %s, although calendar %s is invalid", op.policy, does, r.tenant, c.name)
		w.require(1, !c.binds(op.policy, r.tenant) || !c.isFrozen(op.decided) || w.skipped(r.Run, v1alpha1.GateFreeze),
			"%s %s on %s in the freeze of calendar %s", op.policy, does, r.tenant, c.name)
	}
}

// forget is for an object of ours that is deleted. Only the fleet knows that a calendar has bound its policy, and only a record the rest.
func (w *world) forget(o *cluster.Object) {
	switch cluster.TypeOf(o) {
	case cluster.Fleet:
		delete(w.lastRead, o.GetName())
		delete(w.lastTick, o.GetName())
	case cluster.Record:
		for _, r := range w.runs {
			r.forgotten = r.forgotten || r.tenant == o.GetNamespace() && r.policy == o.GetLabels()[v1alpha1.LabelPolicy]
		}
	}
}

var tenantName = regexp.MustCompile(`\br\d\b`)

// checkNamesNoTenant is stricter than checkPrivacy, because a group may have the bare name of a tenant.
func (w *world) checkNamesNoTenant(write *cluster.Object) {
	own := write.GetNamespace()
	if !w.calendared || !slices.Contains(w.instances, own) {
		return
	}
	testkit.EachText(testkit.Unpacked(write), func(said string) {
		for _, name := range tenantName.FindAllString(said, -1) {
			w.require(19, name == own, "the %s of %s names the tenant %s: %s", write.GetKind(), own, name, said)
		}
	})
}
