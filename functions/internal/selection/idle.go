package selection

import (
	"cmp"
	"iter"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// hasOnlyOurSteps is true of a tick that has been shown its own Operations, and finds no step of another function in them.
// Such a step would see no instance in a tick that ends early.
func hasOnlyOurSteps(operations iter.Seq[*cluster.Object]) (shown bool) {
	for operation := range operations {
		steps, _ := cluster.Field(operation, "spec", "pipeline").([]any)
		for _, entry := range steps {
			fields, _ := entry.(map[string]any)
			if cluster.String(&cluster.Object{Object: fields}, "input", "apiVersion") != v1alpha1.APIVersion {
				return false
			}
		}
		shown = true
	}
	return shown
}

// skipIfIdle ends a tick that the last full pass still speaks for. A watch may have begun a run since, or a Function or
// a calendar may have changed. Those leave the fleet as it is. Pending is the error of the calendars.
func (s Step) skipIfIdle(c *step.Call, operations iter.Seq[*cluster.Object], calendarEdited bool, pending error) error {
	p := c.Plan
	// Another replica may have begun a full pass in this very step.
	if !p.SkipIdle || !p.Can.Oversee() || hasBegunFullPass(c) || !s.Idle.Covers(p) {
		return nil
	}
	inFlight, err := c.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: p.Policy.Name, v1alpha1.LabelInFlight: "true"})
	changed, errFunctions := gather.FunctionsChanged(p, c)
	if err = cmp.Or(err, errFunctions, pending); changed || calendarEdited || step.First(inFlight) != nil {
		s.Idle.Note(p, time.Time{})
	} else if err == nil {
		p.StandStill("", "")
		p.Idle, p.Fleet, p.Policy.Spec = true, plan.Fleet{}, v1alpha1.PolicySpec{}
		last, _ := readLedger(operations, c.Now)
		p.Ledger.Pace = last.Pace
	}
	return err
}

func hasBegunFullPass(c *step.Call) bool {
	return c.HasListedWith(cluster.Record, map[string]string{v1alpha1.LabelPolicy: c.Plan.Policy.Name})
}
