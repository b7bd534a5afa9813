package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A Hold is a gate's objection.
type Hold struct {
	Gate    v1alpha1.Gate   `json:"gate"`
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`
	// StartOnly holds keep a run from starting, and let one in flight go on.
	StartOnly bool `json:"startOnly,omitempty"`
}

// Phase is the phase of an instance that the hold keeps idle.
func (h Hold) Phase() v1alpha1.Phase {
	switch {
	case h.Reason == v1alpha1.ReasonNotSelected:
		return v1alpha1.PhaseUnmanaged
	case h.Reason == v1alpha1.ReasonNoMatchingVersion:
		return v1alpha1.PhaseUpToDate
	case h.Reason == v1alpha1.ReasonExpressionFailed:
		return v1alpha1.PhaseWaiting
	case h.Gate == v1alpha1.GateSuspension, h.Gate == v1alpha1.GateSuspendWhen, h.Gate == v1alpha1.GateTenantSuspension:
		return v1alpha1.PhaseSuspended
	}
	return v1alpha1.PhaseWaiting
}

// EndsWithRun is true of a hold that is about the run in flight, and so says nothing about the next.
func (h Hold) EndsWithRun() bool {
	return h.Gate == v1alpha1.GateHalt ||
		slices.Contains([]v1alpha1.Reason{v1alpha1.ReasonCancelled, v1alpha1.ReasonSlotLost, v1alpha1.ReasonExcluded, v1alpha1.ReasonObserving}, h.Reason)
}

// Hold keeps a run from starting, and one in flight from writing its change.
func (i *Item) Hold(gate v1alpha1.Gate, reason v1alpha1.Reason, message string) {
	i.Holds = append(i.Holds, Hold{Gate: gate, Reason: reason, Message: message})
}

// Wait keeps a run from starting.
func (i *Item) Wait(gate v1alpha1.Gate, reason v1alpha1.Reason, message string) {
	i.Holds = append(i.Holds, Hold{Gate: gate, Reason: reason, Message: message, StartOnly: true})
}

// HeldBy tells whether a gate has objected.
func (i *Item) HeldBy(gate v1alpha1.Gate) bool {
	return i.firstHold(func(h Hold) bool { return h.Gate == gate }) != nil
}

// StartHold is the first hold that keeps an order from starting.
func (i *Item) StartHold(o Order) *Hold {
	return i.firstHold(func(h Hold) bool { return i.Applies(o, h) })
}

// Applies tells whether a hold keeps an order from starting.
func (i *Item) Applies(o Order, h Hold) bool {
	// A tenant's request stands in for the schedule. It does not hold up a hotfix.
	if h.Gate == v1alpha1.GateRequest && (o.By != v1alpha1.BySchedule || i.Overdue) {
		return false
	}
	return i.minds(o.Kind, o.Skip, h)
}

// WriteHold is the first hold that keeps the run in flight from its next write.
func (i *Item) WriteHold() *Hold {
	run := i.Status.Run
	kind := run.Kind
	if run.Phase == v1alpha1.PhaseRollingBack {
		kind = v1alpha1.RunRollback
	}
	return i.firstHold(func(h Hold) bool {
		// A restore stops the service itself, which a suspendWhen rule would take for a suspension.
		stopped := run.Phase == v1alpha1.PhaseRestoring && h.Gate == v1alpha1.GateSuspendWhen
		return !h.StartOnly && !stopped && i.minds(kind, run.SkippedGates, h)
	})
}

// Suspension is the hold that suspends the instance, unless it has been waived.
func (i *Item) Suspension(skip []v1alpha1.Gate) *Hold {
	return i.firstHold(func(h Hold) bool {
		return h.Phase() == v1alpha1.PhaseSuspended && i.minds(v1alpha1.RunUpgrade, skip, h)
	})
}

func (i *Item) firstHold(counts func(Hold) bool) *Hold {
	if at := slices.IndexFunc(i.Holds, counts); at >= 0 {
		return &i.Holds[at]
	}
	return nil
}

// minds says which gates apply to which kind of run. The way back and
// scheduled backups do not wait for windows, health or a rollout.
func (i *Item) minds(kind v1alpha1.RunKind, skip []v1alpha1.Gate, h Hold) bool {
	gate := h.Gate
	switch {
	case slices.Contains(skip, gate):
		return false
	case kind == v1alpha1.RunRollback && h.Reason == v1alpha1.ReasonExpressionFailed:
		// The bad release may be what broke the expression.
		return false
	case kind == v1alpha1.RunRestore && gate == v1alpha1.GateSuspendWhen && i.Status.Failure != nil && i.Status.Failure.RunningValue != nil:
		// It is an earlier restore that left the service stopped.
		return false
	case gate == v1alpha1.GateTenantSuspension:
		return kind != v1alpha1.RunBackup && !i.Overdue
	case kind == v1alpha1.RunUpgrade:
		return true
	}
	return gate == v1alpha1.GateSelection || gate == v1alpha1.GateSuspension || gate == v1alpha1.GateSuspendWhen
}

// A ForeignHold comes from a step that somebody else wrote.
type ForeignHold struct {
	// Instance is an item's Key, or "*" for all.
	Instance string `json:"instance"`
	Reason   string `json:"reason,omitempty"`
	Message  string `json:"message,omitempty"`
}

// AddForeignHolds gives each item the first foreign hold that names it. A write to the
// instance or a grant that is already queued is dropped, so a hold counts wherever its step stands.
func (p *Plan) AddForeignHolds(holds []ForeignHold) {
	if len(holds) == 0 {
		return
	}
	byInstance := map[string]ForeignHold{}
	for _, hold := range slices.Backward(holds) {
		byInstance[strings.TrimSpace(hold.Instance)] = hold
	}
	for _, item := range p.Items {
		hold := cmp.Or(byInstance[item.Key()], byInstance["*"])
		if hold.Instance == "" || item.HeldBy(v1alpha1.GateExternal) {
			continue
		}
		reason := cmp.Or(v1alpha1.Reason(text.Clip(hold.Reason, 63)), v1alpha1.ReasonHeld)
		item.Hold(v1alpha1.GateExternal, reason, text.Clip(cmp.Or(hold.Message, "held by another step of the pipeline"), text.MaxQuoted))
		if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade && run.Phase == v1alpha1.PhaseApplying {
			item.Writes = nil
		}
		if item.Granted == v1alpha1.RunUpgrade {
			p.Revoke(item)
			item.ShownHold = &item.Holds[len(item.Holds)-1]
		}
	}
}
