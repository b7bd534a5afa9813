package report

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckPipeline has the plan stand still if a step that the policy needs did not run in its place.
func CheckPipeline(p *plan.Plan, pol *policy.Policy) {
	if step, missing := p.Missing(pol.Steps(p.Request)); missing {
		p.StandStill(v1alpha1.ReasonPipelineIncomplete,
			advice.AfterPipelineFault(p, "the pipeline lacks the step "+step+", or has it out of order", "nothing is changed"))
	} else if hold := advice.PipelineHold(p); hold != nil {
		p.Fleet.Status.Reason, p.Fleet.Status.Message = hold.Reason, hold.ForOperator
	}
}

// sayStandingStill writes a hold's reason and message to each record in flight, and changes nothing else.
// Their own messages would describe work that is not being done.
func (r *reporter) sayStandingStill(hold *plan.Hold) error {
	objects, err := r.Reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: r.Plan.Policy.Name, v1alpha1.LabelInFlight: "true"})
	if err != nil {
		return err
	}
	message := text.Clip(advice.LeftToTeam(text.Sentences("this run stands still", hold.Message)), text.MaxMessage)
	for _, object := range slices.SortedFunc(objects, func(a, b *cluster.Object) int { return cmp.Compare(Key(a), Key(b)) }) {
		record, err := cluster.As[v1alpha1.MaintenanceRecord](object)
		if err != nil || record.Status.Run == nil || record.Status.Message == message || len(r.writes) >= allowedWrites(r.Plan) {
			continue
		}
		record.Status.Reason, record.Status.Message = hold.Reason, message
		setConditions(&record.Status, record, r.Plan.Now)
		o := cluster.Update(cluster.Record, record.Namespace, record.Name, record.UID, record.ResourceVersion)
		if err := setStatus(o, &record.Status); err != nil {
			return err
		}
		r.add([]*cluster.Object{o})
	}
	return nil
}
