package plan

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// WaitsFor says who or what ends a hold.
type WaitsFor uint8

// What a hold may wait for.
const (
	// Person is someone who must mend this instance. The others go on without it.
	Person WaitsFor = iota
	// Operator is someone who must act for the whole rollout. The fleet says so.
	Operator
	// Evidence may come with the next tick, or may turn out to need a person.
	Evidence
	Time
	// Rollout is the progress of other instances.
	Rollout
	NextTick
)

// A Hold is a gate's reason not to change an instance now. Its fields say what it means; its reason is for people.
type Hold struct {
	Gate    v1alpha1.Gate   `json:"gate"`
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`
	// ForOperator is Message with the names of other tenants and the platform team's commands, where it has any. No record stores it.
	ForOperator string `json:"-"`
	// Target is the version or revision that the hold is about, where the instance has no order for it.
	Target v1alpha1.Values `json:"target,omitzero"`

	WaitsFor WaitsFor `json:"waitsFor,omitempty"`
	// Until is when the hold ends by itself, if that is known.
	Until time.Time `json:"until,omitzero"`
	// UntilUntold is true where Message leaves Until out, so that it stays the same once that is known.
	UntilUntold bool `json:"untilUntold,omitempty"`
	// Long is true of a wait that may take weeks, so that the others go on without the instance.
	Long bool `json:"long,omitempty"`
	// OnOthers is true where it is another instance that needs the person.
	OnOthers bool `json:"onOthers,omitempty"`

	// StartOnly holds keep a run from starting, and let one in flight go on. Those that pause it make its write wait.
	// All others call off a run that has not written yet.
	StartOnly bool `json:"startOnly,omitempty"`
	Pauses    bool `json:"pauses,omitempty"`
	// OnlyPlanned holds let rollbacks and restores through, whatever their gate.
	OnlyPlanned bool `json:"onlyPlanned,omitempty"`
	// OnlyFor is set for a hold that lets the runs for other goals through.
	OnlyFor Goal `json:"onlyFor,omitempty"`
	// EndsWithRun is true of a hold that is about the run in flight, and says nothing about the next.
	EndsWithRun bool `json:"endsWithRun,omitempty"`

	// Phase is that of an instance which the hold keeps idle. It is empty for Waiting.
	Phase v1alpha1.Phase `json:"phase,omitempty"`
	// Mistake is true if the tenant can mend it, and so gets a warning.
	Mistake bool `json:"mistake,omitempty"`
	// PassesOver is true where the source has something higher that the instance will not take.
	PassesOver bool `json:"passesOver,omitempty"`
	// Replayed is true where the reason is that of an earlier attempt.
	Replayed bool `json:"replayed,omitempty"`
	// Yields is true where another policy goes ahead in a calendar's group.
	Yields bool `json:"-"`
	// RanksWith gives the hold the precedence of another gate. Last holds come after those of all gates.
	RanksWith v1alpha1.Gate `json:"ranksWith,omitempty"`
	Last      bool          `json:"-"`
}

// Is tells whether the hold has one of these reasons now. It is false for nil, and for a foreign hold, whose step may choose any word.
func (h *Hold) Is(reasons ...v1alpha1.Reason) bool {
	return h != nil && h.Gate != v1alpha1.GateExternal && !h.Replayed && slices.Contains(reasons, h.Reason)
}

// Stuck is true where no window and no slot will end the hold soon, and the cause is not the whole rollout's.
func (h *Hold) Stuck() bool { return h != nil && (h.WaitsFor == Person || h.Long) }

// NeedsPerson is false where time or a turn will end the hold.
func (h *Hold) NeedsPerson() bool { return h != nil && h.WaitsFor <= Evidence }

// ToldUntil is the end that the hold's message gives, or zero.
func (h *Hold) ToldUntil() time.Time {
	if h.UntilUntold {
		return time.Time{}
	}
	return h.Until
}

// Timing is true of the hold of a closed window or a freeze.
func (h *Hold) Timing() bool { return h.Is(v1alpha1.ReasonWindowClosed, v1alpha1.ReasonFrozen) }

// Rank is the hold's place in the table of gates.
func (h *Hold) Rank() int { return RankOf(cmp.Or(h.RanksWith, h.Gate)) }

// An Assessment yields all that holds one order, by precedence. A gate is asked only when its turn comes.
type Assessment iter.Seq[*Hold]

// First is the hold that a record shows, or nil.
func (a Assessment) First() *Hold { return a.Find(func(*Hold) bool { return true }) }

// Find is the first hold that matches, or nil.
func (a Assessment) Find(matches func(*Hold) bool) *Hold {
	for hold := range a {
		if matches(hold) {
			return hold
		}
	}
	return nil
}

// AddHold puts a hold in its place, by precedence.
func (i *Item) AddHold(h Hold) {
	at := len(i.Holds)
	for at > 0 && i.Holds[at-1].Rank() > h.Rank() {
		at--
	}
	i.Holds = slices.Insert(i.Holds, at, h)
}

// Hold keeps a run from starting, and one in flight from writing its change.
func (i *Item) Hold(gate v1alpha1.Gate, reason v1alpha1.Reason, message string) {
	i.AddHold(*NewHold(gate, reason, message))
}

// HoldFor adds a hold that binds only the runs for one goal. The hold may be nil.
func (i *Item) HoldFor(goal Goal, h *Hold) {
	if h != nil {
		only := *h
		only.OnlyFor = goal
		i.AddHold(only)
	}
}

// FirstHold is the first hold that matches, or nil.
func (i *Item) FirstHold(matches func(Hold) bool) *Hold {
	if at := slices.IndexFunc(i.Holds, matches); at >= 0 {
		return &i.Holds[at]
	}
	return nil
}

// HeldBy tells whether a gate holds the instance.
func (i *Item) HeldBy(gate v1alpha1.Gate) bool {
	return i.FirstHold(func(h Hold) bool { return h.Gate == gate }) != nil
}

// AwaitsWindow tells whether a window or a freeze holds the instance.
func (i *Item) AwaitsWindow() bool {
	return i.HeldBy(v1alpha1.GateWindow) || i.HeldBy(v1alpha1.GateFreeze)
}

// StartHold is the first hold that keeps an order from starting.
func (i *Item) StartHold(o Order) *Hold {
	return i.FirstHold(func(h Hold) bool { return i.Applies(o, h) })
}

// Applies tells whether a hold keeps an order from starting.
func (i *Item) Applies(o Order, h Hold) bool {
	if h.Gate == v1alpha1.GateRequest && (!RequesterOf(o.By).YieldsToTenant || i.Overdue) {
		return false
	}
	return i.binds(h, o)
}

// WriteHold is the first hold that keeps the run in flight from its next write.
func (i *Item) WriteHold() *Hold {
	run := i.Status.Run
	order := OrderOf(run)
	if run.Phase == v1alpha1.PhaseRollingBack {
		order.Kind = v1alpha1.RunRollback
	}
	return i.FirstHold(func(h Hold) bool {
		// A restore stops the service itself, which a suspendWhen rule would take for a suspension.
		stopped := run.Phase == v1alpha1.PhaseRestoring && h.Gate == v1alpha1.GateSuspendWhen
		return !h.StartOnly && !h.Pauses && !stopped && i.binds(h, order)
	})
}

// Suspension is the hold that suspends the instance, unless its gate is skipped.
func (i *Item) Suspension(skip []v1alpha1.Gate) *Hold {
	return i.FirstHold(func(h Hold) bool { return h.Suspends() && i.binds(h, Order{Kind: v1alpha1.RunUpgrade, Skip: skip}) })
}

// Stopped is true of an instance whose status says nothing for now. A tenant's suspension does not stop the service.
func (i *Item) Stopped() bool {
	return i.Suspension([]v1alpha1.Gate{v1alpha1.GateTenantSuspension}) != nil
}

// Sleeps is true of an instance that someone has taken down on purpose.
func (i *Item) Sleeps() bool { return i.Stopped() || i.Facts.ScaledToZero }

// Suspends is true of a hold that puts an idle instance into the phase Suspended.
func (h *Hold) Suspends() bool { return h != nil && h.Phase == v1alpha1.PhaseSuspended }

// binds applies the table of gates, and the exceptions that depend on the instance.
func (i *Item) binds(h Hold, o Order) bool {
	kind, goal := o.Kind, GoalOf(o.To)
	switch failure := i.Status.Failure; {
	case o.Skips(h.Gate), h.OnlyFor != "" && h.OnlyFor != goal:
		return false
	case h.Gate == v1alpha1.GateTenantSuspension && i.Overdue && goal == Release:
		return false
	case h.Gate == v1alpha1.GateWindow && h.OnlyFor == "" && slices.Contains(i.Overruled, goal):
		return false
	case h.OnlyPlanned && !Is(kind, Planned):
		return false
	case kind == v1alpha1.RunRollback && h.Is(v1alpha1.ReasonExpressionFailed):
		return false // The bad release may be what broke the expression.
	case kind == v1alpha1.RunRestore && h.Gate == v1alpha1.GateSuspendWhen && failure != nil && failure.RunningValue != nil:
		return false // It is an earlier restore that left the service stopped.
	}
	return Is(kind, Planned) || Gates[RankOf(h.Gate)].Binds(kind)
}
