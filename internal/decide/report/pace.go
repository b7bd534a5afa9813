package report

import (
	"fmt"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// allowedWrites is how many the cluster can apply in the time that the attempt has left.
func allowedWrites(p *plan.Plan) int {
	if !p.TimeLeft.Limited() {
		return MaxWrites
	}
	return min(max(p.Ledger.Pace.Writes(p.TimeLeft.Usable(), p.Now), 1), MaxWrites)
}

// noteShortage tells of a tick that has done less for lack of time. Any other trouble keeps its reason.
func (r *reporter) noteShortage() {
	p, fleet := r.Plan, &r.Plan.Fleet.Status
	var why string
	switch pace := p.Ledger.Pace.PerWrite(p.Now); {
	case p.Partial():
		why = p.WhyPartial("only runs in flight, rollbacks and restores go on")
	case r.deferred == 0:
	case p.TimeLeft.Overruns > 0:
		why = fmt.Sprintf("an attempt of the tick has run out of time, so the writes of %s wait for the next ticks",
			text.Count(r.deferred, "instance"))
	case pace > ledger.CautiousPace:
		why = fmt.Sprintf("a write takes %s in this cluster, so those of %s wait for the next ticks", pace, text.Count(r.deferred, "instance"))
	}
	switch {
	case why == "":
	case fleet.Reason == "":
		fleet.Reason, fleet.Message = v1alpha1.ReasonShortOfTime, why
	case p.Partial() && !strings.Contains(fleet.Message, plan.NoTimeForExpressions): // A stored message may have it already.
		fleet.Message = advice.AddFact(fleet.Message, why)
	}
}
