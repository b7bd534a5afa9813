package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// arrived tells whether something shows that the service has each value that the last change has set.
// The time of a condition never does: Crossplane and others date a condition anew whenever the spec changes.
func (r *reader) arrived() bool {
	moves, before := r.want.moves(), r.want.Before
	if moves == (v1alpha1.Values{}) || Judge(r.Signals, ByConditions).Verdict != plan.Healthy {
		return false
	}
	versionShows := moves.Version == "" || r.runningShowsChange() || r.checksShowChange(v1alpha1.Values{Version: before.Version}) || r.podsShowChange() ||
		r.want.Noted.WentAway && r.want.Changed.Version != ""
	revisionShows := moves.Revision == "" || r.syncedOnRevision() || r.checksShowChange(v1alpha1.Values{Revision: before.Revision})
	return versionShows && revisionShows && !r.objects(plan.FromRunning) && !r.objects(plan.FromCheck)
}

func (r *reader) objects(source plan.Source) bool {
	return slices.ContainsFunc(r.Signals, func(s plan.Signal) bool { return s.Source == source })
}

// checksShowChange tells whether a check would fail for a value from before the change.
func (r *reader) checksShowChange(before v1alpha1.Values) bool {
	return slices.ContainsFunc(r.verify.Checks, func(check policy.NamedTest) bool { return check.Test.Reads(expr.Target) && !r.passesOn(check, before) })
}

// runningShowsChange is false where the service reports too little to tell the two versions apart, such as 7.2.
func (r *reader) runningShowsChange() bool {
	if r.Running == nil {
		return false
	}
	running, errRunning := r.want.Pattern.ParseTyped(r.Running.Value)
	to, _ := r.want.Pattern.Parse(r.want.Current.Version)
	// A field that said 16 fits every 16.x, so it counts as the start of that line.
	before := r.want.Before.Version
	from, errFrom := r.want.Pattern.Parse(cmp.Or(version.Pad(before, strings.Count(to.Numbers(), ".")+1), before))
	return errRunning == nil && (errFrom != nil || !version.Fits(running, from))
}

// podsShowChange is true of a workload that has the version in its pod template. Its counts object until every pod has that.
func (r *reader) podsShowChange() bool {
	return cluster.IsWorkload(cluster.TypeOf(cmp.Or(r.Holder, r.Instance))) && r.want.Field.InPodTemplate()
}

// syncedOnRevision needs a generation, because our own write may be what names the revision.
func (r *reader) syncedOnRevision() bool {
	composite := r.reconciled()
	synced, _ := cluster.ConditionOf(composite, "Synced")
	return cluster.Machinery(composite, "compositionRevisionRef", "name") == r.want.Current.Revision &&
		synced.True() && synced.ObservedGeneration != 0 && !synced.Stale(composite)
}

// NoArrival is the objection to a change that nothing shows. It says what to add where the policy has no evidence that could.
func NoArrival(pol *policy.Policy, to v1alpha1.Values) plan.Signal {
	why := "nothing shows that the service has taken the change"
	if to.Version != "" && !pol.CanShowArrival() {
		why += "; " + policy.ArrivalCure
	}
	return plan.NoEvidence(plan.FromArrival, why)
}
