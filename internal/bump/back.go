package bump

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/names"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/target"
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
	switch veto := item.Veto(); {
	case veto != nil:
		item.Fail(v1alpha1.ReasonVerificationFailed, run.Recoverable, now, NotRolledBack(w.policy, item, run.Cause, "nothing may be written to it ("+veto.Message+")"))
	case why != "" || item.Late(now):
		item.Fail(v1alpha1.ReasonRollbackFailed, run.Recoverable, now, fmt.Sprintf("%s; it cannot be rolled back: %s%s",
			run.Cause, cmp.Or(why, "the write did not land in time"), RestoreHint(w.policy, item, run.Backup)))
	default:
		w.write(run.From, plan.Back)
	}
}

// NotRolledBack words a failure that is left for a person to undo.
func NotRolledBack(pol *policy.Policy, item *plan.Item, cause, because string) string {
	return fmt.Sprintf("%s; it was not rolled back, because %s; to do so, run: kubectl maintenance rollback %s %s --reason TEXT%s",
		cause, because, pol.Name, item.Key(), RestoreHint(pol, item, item.Status.Run.Backup))
}

// RestoreHint ends a message with the backup and the command that restores it.
func RestoreHint(pol *policy.Policy, item *plan.Item, b *v1alpha1.Backup) string {
	if b == nil || b.FinishedAt == nil {
		return "; no backup was taken"
	}
	hint := fmt.Sprintf("; to restore backup %s, run: kubectl maintenance restore %s %s --backup %s", names.Key(b.Namespace, b.Name), pol.Name, item.Key(), b.Name)
	if pol.Backup != nil && pol.Backup.K8up != nil {
		hint += " --confirm " + item.Name
	}
	return hint
}
