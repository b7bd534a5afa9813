package plan

import (
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Class decides which gates hold a run.
type Class uint8

// The classes.
const (
	// Planned runs pass every gate, but for those that only a release has.
	Planned Class = 1 << iota
	// Repair runs do not wait for windows, health or a rollout.
	Repair
	// Routine runs change nothing, so a tenant's suspension does not hold them either.
	Routine
	// Foreign runs only watch what someone else has changed.
	Foreign

	allRuns = Repair | Routine | Foreign
)

// A Kind is a row of the table of the kinds of run.
type Kind struct {
	Name  v1alpha1.RunKind
	Class Class
	// Writes is true of a run that checks its gates once more, and then changes the instance.
	Writes bool
	// MovesRelease is true of a run that writes a version or a revision. The record keeps that as its last change.
	MovesRelease bool
	// BacksUp is true of a run that always proves a backup first, where the policy has one.
	BacksUp bool
}

// Kinds has every kind of run.
var Kinds = []Kind{
	{Name: v1alpha1.RunUpgrade, Class: Planned, Writes: true, MovesRelease: true, BacksUp: true},
	{Name: v1alpha1.RunReconfigure, Class: Planned, Writes: true, BacksUp: true},
	{Name: v1alpha1.RunTask, Class: Planned, Writes: true},
	{Name: v1alpha1.RunRollback, Class: Repair, Writes: true, MovesRelease: true},
	{Name: v1alpha1.RunRestore, Class: Repair},
	{Name: v1alpha1.RunBackup, Class: Routine, BacksUp: true},
	{Name: v1alpha1.RunExternal, Class: Foreign},
}

// KindOf looks a kind up. One that a later release has stored is held by every gate.
func KindOf(name v1alpha1.RunKind) Kind {
	for _, kind := range Kinds {
		if kind.Name == name {
			return kind
		}
	}
	return Kind{Name: name, Class: Planned}
}

// Is tells whether a kind of run is of one of some classes.
func Is(kind v1alpha1.RunKind, class Class) bool { return KindOf(kind).Class&class != 0 }

// A Requester is one of those who ask for runs.
type Requester struct {
	// Urgency orders the queue for slots, the lowest first.
	Urgency int
	// YieldsToTenant is true if a tenant's request for an upgrade takes the place of its orders.
	YieldsToTenant bool
	// ChoosesVersion is true of a tenant, who may ask for another release line, or for less than the rollout offers.
	ChoosesVersion bool
}

var requesters = map[string]Requester{
	v1alpha1.ByRequest:    {Urgency: 1},
	v1alpha1.ByAnnotation: {Urgency: 2, ChoosesVersion: true},
	v1alpha1.BySchedule:   {Urgency: 3, YieldsToTenant: true},
}

// RequesterOf looks up a run's requestedBy.
func RequesterOf(by string) Requester {
	if strings.HasPrefix(by, v1alpha1.ByRequest) {
		by = v1alpha1.ByRequest
	}
	return requesters[by]
}

// Repairs is true of a rollback or a restore, and of any other run that is on its way back. Run may be nil.
func Repairs(run *v1alpha1.Run) bool {
	return run != nil && (Is(run.Kind, Repair) || run.Phase == v1alpha1.PhaseRollingBack)
}
