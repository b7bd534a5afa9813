package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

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
		held := Hold{Gate: v1alpha1.GateExternal, Reason: reason,
			Message: text.Clip(cmp.Or(hold.Message, "held by another step of the pipeline"), text.MaxQuoted)}
		if strings.TrimSpace(hold.Instance) == "*" {
			held.WaitsFor = Operator
		}
		item.AddHold(held)
		if run := item.Status.Run; run != nil && Is(run.Kind, Planned) && run.Phase == v1alpha1.PhaseApplying {
			item.Writes = nil
		}
		if item.Granted != "" && Is(item.Granted, Planned) {
			p.Revoke(item)
			item.ShownHold = &held
		}
	}
}
