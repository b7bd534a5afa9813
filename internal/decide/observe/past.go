package observe

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// resendWithin is as long as an Event lives by default.
const resendWithin = time.Hour

// spent finds the run that ended in a slot which the fleet has yet to free.
func (o *Observer) spent(stored v1alpha1.RecordStatus) *v1alpha1.PastRun {
	if o.slots == nil {
		o.slots = map[string]bool{}
		for _, slot := range o.Plan.Fleet.Status.Slots {
			o.slots[slot.ID] = true
		}
	}
	if !o.slots[stored.LastSlot] {
		return nil
	}
	for _, run := range slices.Concat(stored.History, []v1alpha1.PastRun{ptr.Deref(stored.ScheduledBackup, v1alpha1.PastRun{})}) {
		if run.ID == stored.LastSlot {
			return &v1alpha1.PastRun{RunSummary: v1alpha1.RunSummary{Kind: run.Kind, Phases: run.Phases}, FinishedAt: run.FinishedAt, Outcome: run.Outcome}
		}
	}
	return nil
}

// asked lists the upgrades on request whose write has landed, or was rejected.
func asked(stored v1alpha1.RecordStatus) (all []plan.Asked) {
	add := func(run v1alpha1.RunSummary, outcome v1alpha1.Outcome) {
		if run.RequestedBy == v1alpha1.ByAnnotation && (run.WrittenAt != nil || outcome == v1alpha1.OutcomeWriteRejected) {
			all = append(all, plan.Asked{From: run.From.Version, To: run.To.Version, Written: run.WrittenAt != nil})
		}
	}
	if stored.Run != nil {
		add(stored.Run.RunSummary, "")
	}
	for _, run := range stored.History {
		add(run.RunSummary, run.Outcome)
	}
	return all
}

// untold finds the news that was stored by an attempt which failed before it got to the Event.
func (o *Observer) untold(item *plan.Item, stored []v1alpha1.News) (untold []v1alpha1.News) {
	if len(o.Plan.Ledger.Unsent) == 0 {
		return nil
	}
	if o.unsent == nil {
		o.unsent = map[string]bool{}
		for _, key := range o.Plan.Ledger.Unsent {
			o.unsent[key] = true
		}
	}
	for _, piece := range stored {
		key := ledger.Key(cluster.Event.Kind, cmp.Or(item.Namespace, metav1.NamespaceDefault), names.Event(item.Name, piece.ID))
		if o.unsent[key] && o.Plan.Now.Sub(piece.At.Time) < resendWithin {
			untold = append(untold, piece)
		}
	}
	return untold
}
