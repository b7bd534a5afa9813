package run

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Back writes the old values of each run that is rolling back. Verify takes over once they have landed.
func Back(p *plan.Plan, pol *policy.Policy) {
	catalog := target.NewCatalog(p, pol)
	for _, item := range p.In(v1alpha1.PhaseRollingBack) {
		if run := item.Status.Run; run.RolledBackAt == nil {
			writer{plan: p, policy: pol, catalog: catalog, item: item, run: run}.back()
		}
	}
}

func (w writer) back() {
	item, run, now := w.item, w.run, w.plan.Now
	if item.Has(run.From) {
		run.RolledBackAt, run.Deadline = w.plan.Time(), metav1.NewTime(now.Add(w.policy.Verify.Timeout))
		return
	}
	why := cmp.Or(w.unreachable(run.From), Rejection(w.plan, w.policy, item))
	switch veto := item.WriteHold(); {
	case veto != nil:
		w.fail(v1alpha1.ReasonVerificationFailed, run.Cause+"; it was not rolled back, because nothing could be written to it then ("+veto.Message+")")
	case why != "" || item.Late(now):
		w.fail(v1alpha1.ReasonRollbackFailed, run.Cause+"; it cannot be rolled back: "+cmp.Or(why, "the write did not land in time"))
	default:
		w.write(run.From, plan.Back)
	}
}

func (w writer) fail(reason v1alpha1.Reason, cause string) {
	advice.Fail(w.plan, w.policy, w.item, v1alpha1.Failure{Reason: reason, Cause: cause, Recoverable: w.run.Recoverable})
}
