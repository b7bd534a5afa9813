package report

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckPipeline takes back all that was decided if a step that the policy needs did not run in its place.
func CheckPipeline(p *plan.Plan, pol *policy.Policy) {
	if hold := advice.PipelineHold(p); hold != nil {
		p.Fleet.Status.Reason, p.Fleet.Status.Message = hold.Reason, hold.Message
	}
	step, missing := p.Missing(pol.Steps(p.Request))
	if !missing {
		return
	}
	hold := plan.Hold{Gate: v1alpha1.GateSelection, Reason: v1alpha1.ReasonPipelineIncomplete,
		Message: advice.AfterPipelineFault(p, "the pipeline lacks the step "+step+", or has it out of order", "nothing is changed")}
	if p.Mode != plan.Tick {
		p.StandStill(hold.Reason, hold.Message)
		return
	}
	fleet := &p.Fleet.Status
	fleet.Reason, fleet.Message = hold.Reason, hold.Message
	for _, item := range p.Items {
		if run.LacksStep(p, pol, item) {
			continue // Nothing was decided for it, and its deadline still counts.
		}
		p.Revoke(item)
		item.Writes, item.Finished, item.Moved = nil, nil, false
		// The record keeps these marks, so their news would never be told again.
		item.Events = slices.DeleteFunc(item.Events, func(e plan.Event) bool {
			return e.Kind != v1alpha1.NewsUpcoming && e.Kind != v1alpha1.NewsEndOfLife && e.Kind != v1alpha1.NewsNotice
		})
		item.Untouched = item.Untouched || item.Record.Run != "" || item.Record.LostRun != "" || item.Facts.Unselected || item.Facts.ChangedFrom != v1alpha1.Values{}
		if item.ShownHold = &hold; !item.Untouched {
			item.Status.Run = nil
		}
	}
}

// sayStandingStill writes a hold's reason and message to each record in flight for which stands is true, and changes nothing else.
// Their own messages would describe work that is not being done.
func (r *reporter) sayStandingStill(hold *plan.Hold, stands func(key string) bool) error {
	objects, err := r.Reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: r.Plan.Policy.Name, v1alpha1.LabelInFlight: "true"})
	if err != nil {
		return err
	}
	message := text.Clip("this run stands still: "+hold.Message, text.MaxMessage)
	for _, object := range slices.SortedFunc(objects, func(a, b *cluster.Object) int { return cmp.Compare(Key(a), Key(b)) }) {
		record, err := cluster.As[v1alpha1.MaintenanceRecord](object)
		if err != nil || record.Status.Run == nil || record.Status.Message == message || !stands(Key(object)) || len(r.writes) >= MaxWrites {
			continue
		}
		record.Status.Reason, record.Status.Message = hold.Reason, message
		o := cluster.Update(cluster.Record, record.Namespace, record.Name, record.UID, record.ResourceVersion)
		if err := cluster.SetJSON(o, "status", record.Status); err != nil {
			return err
		}
		r.add([]*cluster.Object{o})
	}
	return nil
}

// markTakenBack says so on the records of the runs whose moves CheckPipeline has taken back.
func (r *reporter) markTakenBack() error {
	var hold *plan.Hold
	keys := sets.New[string]()
	for _, item := range r.Plan.Items {
		if item.Untouched && item.Record.Run != "" && item.ShownHold.Is(v1alpha1.ReasonPipelineIncomplete) {
			hold = item.ShownHold
			keys.Insert(r.recordKey(item))
		}
	}
	if hold == nil {
		return nil
	}
	return r.sayStandingStill(hold, keys.Difference(r.Plan.Ledger.Written()).Has)
}
