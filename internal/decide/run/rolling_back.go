package run

import (
	"cmp"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// rollBack writes the old values until they have landed.
func rollBack(d *driver) (result, error) {
	item, run := d.item, d.run
	if item.Has(run.From) {
		return d.writtenBack(), nil
	}
	why := cmp.Or(d.unreachable(run.From), d.rejection())
	switch hold := item.WriteHold(); {
	case hold != nil:
		return d.failRollback(v1alpha1.ReasonVerificationFailed,
			run.Cause+"; it was not rolled back, because nothing could be written to it then ("+hold.Message+")"), nil
	case why != "" || d.late():
		return expireRollback(d, cmp.Or(why, d.versionUnknown(), d.whyNotLanded()))
	case d.versionUnknown() != "":
		item.SetMessage(v1alpha1.ReasonVerificationFailed, run.Cause+"; the rollback waits, because "+d.versionUnknown())
	default:
		return stay, d.writeValues(run.From, plan.Back)
	}
	return stay, nil
}

func expireRollback(d *driver, why string) (result, error) {
	if d.item.Has(d.run.From) {
		return d.writtenBack(), nil
	}
	return d.failRollback(v1alpha1.ReasonRollbackFailed, d.run.Cause+"; it cannot be rolled back: "+why), nil
}

func (d *driver) failRollback(reason v1alpha1.Reason, cause string) result {
	return fail(v1alpha1.Failure{Reason: reason, Cause: cause, Recoverable: d.run.Recoverable})
}

func (d *driver) writtenBack() result {
	markRolledBack(d)
	if hasHooks(policy.Rollback)(d.Policy, d.run) {
		return divert(RollbackHooks)
	}
	return divert(VerifyingRollback)
}

func markRolledBack(d *driver) {
	d.run.RolledBackAt, d.run.HealthySince = cmp.Or(d.run.RolledBackAt, d.Plan.Time()), nil
}

func (d *driver) rolledBack() result {
	d.block(d.run.To, v1alpha1.ReasonRolledBack)
	return finishHealthy(v1alpha1.OutcomeRolledBack, fmt.Sprintf("%s; rolled back to %s", d.run.Cause, plan.Describe(d.run.From)))
}

func verifyRollback(d *driver) (result, error) {
	run, from := d.run, plan.Describe(d.run.From)
	passed, problem, err := d.verify()
	switch {
	case passed && awaitsTraffic(d.Policy, run):
		return divert(Undraining), nil
	case passed:
		return d.rolledBack(), nil
	case problem != nil && problem.Verdict == plan.Unknown:
		return d.inconclusive(problem), nil
	case problem != nil:
		return leaveFailed(v1alpha1.ReasonRollbackFailed, problem, fmt.Sprintf("%s; so did the rollback to %s: %s", run.Cause, from, problem.Message)), nil
	}
	return stay, err
}

func rollbackActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	return v1alpha1.ReasonVerificationFailed, run.Cause + "; going back to " + plan.Describe(run.From)
}
