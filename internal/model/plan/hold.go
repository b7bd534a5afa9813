package plan

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Hold is a gate's reason not to change an instance now.
type Hold struct {
	Gate    v1alpha1.Gate   `json:"gate"`
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`
	// ForOperator is Message with the names of other tenants, where it has any. It is for the CLI, and is never stored.
	ForOperator string `json:"-"`
	// StartOnly holds keep a run from starting, and let one in flight go on.
	StartOnly bool `json:"startOnly,omitempty"`
	// OnlyUpgrades holds let rollbacks and restores through, whatever their gate.
	OnlyUpgrades bool `json:"onlyUpgrades,omitempty"`
	// Target is the version or revision that the hold is about, where the instance has no order for it.
	Target v1alpha1.Values `json:"target,omitzero"`
	// Stuck is true where the instance waits for another, which needs a person.
	Stuck bool `json:"stuck,omitempty"`
	// UpToDate is true of a finding about an instance that has nothing to take.
	UpToDate bool `json:"upToDate,omitempty"`
	// Until is when the hold ends by itself, if that is known.
	Until time.Time `json:"until,omitzero"`
}

// Is tells whether the hold has one of these reasons. It is false for nil, and for a foreign hold, whose step may choose any word.
func (h *Hold) Is(reasons ...v1alpha1.Reason) bool {
	return h != nil && h.Gate != v1alpha1.GateExternal && slices.Contains(reasons, h.Reason)
}

// AddHold puts a hold in its place, by precedence.
func (i *Item) AddHold(h Hold) {
	at := len(i.Holds)
	for at > 0 && i.Holds[at-1].precedence() > h.precedence() {
		at--
	}
	i.Holds = slices.Insert(i.Holds, at, h)
}

// Hold keeps a run from starting, and one in flight from writing its change.
func (i *Item) Hold(gate v1alpha1.Gate, reason v1alpha1.Reason, message string) {
	i.AddHold(Hold{Gate: gate, Reason: reason, Message: message})
}

// Wait keeps a run from starting.
func (i *Item) Wait(gate v1alpha1.Gate, reason v1alpha1.Reason, message string) {
	i.AddHold(Hold{Gate: gate, Reason: reason, Message: message, StartOnly: true})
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
	return i.binds(h, o.Kind, o.Skip)
}

// WriteHold is the first hold that keeps the run in flight from its next write.
func (i *Item) WriteHold() *Hold {
	run := i.Status.Run
	kind := run.Kind
	if run.Phase == v1alpha1.PhaseRollingBack {
		kind = v1alpha1.RunRollback
	}
	return i.FirstHold(func(h Hold) bool {
		// A restore stops the service itself, which a suspendWhen rule would take for a suspension.
		stopped := run.Phase == v1alpha1.PhaseRestoring && h.Gate == v1alpha1.GateSuspendWhen
		return !h.StartOnly && !stopped && i.binds(h, kind, run.SkippedGates)
	})
}

// Suspension is the hold that suspends the instance, unless its gate is skipped.
func (i *Item) Suspension(skip []v1alpha1.Gate) *Hold {
	return i.FirstHold(func(h Hold) bool { return h.Suspends() && i.binds(h, v1alpha1.RunUpgrade, skip) })
}

// Suspends is true of a hold that puts an idle instance into the phase Suspended.
func (h *Hold) Suspends() bool { return h != nil && h.Rule().Phase == v1alpha1.PhaseSuspended }

// binds applies the table of gates, and the exceptions that depend on the instance.
func (i *Item) binds(h Hold, kind v1alpha1.RunKind, skip []v1alpha1.Gate) bool {
	switch failure := i.Status.Failure; {
	case slices.Contains(skip, h.Gate), h.Gate == v1alpha1.GateTenantSuspension && i.Overdue:
		return false
	case h.OnlyUpgrades && kind != v1alpha1.RunUpgrade:
		return false
	case kind == v1alpha1.RunRollback && h.Is(v1alpha1.ReasonExpressionFailed):
		return false // The bad release may be what broke the expression.
	case kind == v1alpha1.RunRestore && h.Gate == v1alpha1.GateSuspendWhen && failure != nil && failure.RunningValue != nil:
		return false // It is an earlier restore that left the service stopped.
	}
	return kind == v1alpha1.RunUpgrade || slices.Contains(gates[gateIndex(h.Gate)].alsoBinds, kind)
}
