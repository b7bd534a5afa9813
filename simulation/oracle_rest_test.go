package simulation_test

import (
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

const (
	reachedJoined = "work that joined a change in its window"
	reachedRested = "a change after a rest"
)

// windowsOf has the rules of an Operation's policy, and the annotation of its instance.
func (w *world) windowsOf(op *operation, tenant string) (_ rules, own string) {
	for _, s := range w.siblings {
		if s.name == op.policy {
			return s.rules, ""
		}
	}
	if seen := op.seen[tenant].instance; seen != nil {
		own = seen.GetAnnotations()[v1alpha1.AnnotationWindow]
	}
	return rules{mornings: op.rules.mornings && op.policy != addon}, own
}

func (w *world) hasWindows(op *operation, tenant string) bool {
	rules, own := w.windowsOf(op, tenant)
	return own != "" || rules.mornings
}

// sameWindow tells whether an earlier time belongs to the window in which an instance is at another. All windows here are daily and short.
func (w *world) sameWindow(op *operation, tenant string, earlier, at time.Time) bool {
	if !w.hasWindows(op, tenant) {
		return at.Sub(earlier) <= time.Hour
	}
	rules, own := w.windowsOf(op, tenant)
	return rules.open(own, at) && (earlier.After(at) || rules.open(own, earlier) && at.Sub(earlier) <= 12*time.Hour)
}

// subjectOf is the field or the task that a run is for. It is empty for settings and restores.
func subjectOf(r *knownRun) string {
	switch {
	case r.To.Task != "":
		return "the task " + r.To.Task
	case r.policy == addon:
		return "the addon"
	case r.To.Version != "":
		return "the version"
	case r.To.Revision != "":
		return "the revision"
	}
	return ""
}

func (w *world) isFix(op *operation, r *knownRun) bool {
	return w.advised && op.policy == w.policyName && r.To.Version != "" && r.RequestedBy == v1alpha1.BySchedule &&
		numberOf(versionIn(r.From)) <= firstRelease
}

// passesRest is true of a tenant's settings or request, a fix with a deadline, and a task whose deadline comes before a window after the rest.
func (w *world) passesRest(op *operation, r *knownRun, rest time.Duration) bool {
	ofTenant := r.Kind == v1alpha1.RunReconfigure || r.RequestedBy == v1alpha1.ByAnnotation
	urgent := r.To.Task == certificate && w.expiryIn(op, r.tenant).Sub(op.decided) <= rest+overruledWithin
	return w.isFix(op, r) || urgent || ofTenant || w.skipped(r.Run, v1alpha1.GateRest) || w.isUnchanged(r.RequestedBy)
}

// checkRest judges the write of a planned run by all changes that any policy has made to the instance.
func (w *world) checkRest(op *operation, r *knownRun) {
	var rest time.Duration
	for _, c := range op.sight.calendars {
		if c.binds(op.policy, r.tenant) {
			rest = max(rest, c.rest)
		}
	}
	if rest == 0 || w.passesRest(op, r, rest) {
		return
	}
	var last *knownRun
	for _, change := range w.runs {
		// The rest is read from the records, so a change has none while no record tells of it.
		if change == r || !change.wrote || change.forgotten || change.ended.IsZero() || w.isUnchanged(change.RequestedBy) ||
			w.currentUID(change.uid) != w.currentUID(r.uid) {
			continue
		}
		w.require(1, r.started.Sub(change.ended) >= rest || subjectOf(change) != subjectOf(r),
			"%s of %s is changed again after %s, with a rest of %s", subjectOf(r), r.tenant, r.started.Sub(change.ended), rest)
		if last == nil || change.ended.After(last.ended) {
			last = change
		}
	}
	switch {
	case last == nil:
	case r.started.Sub(last.ended) >= rest:
		w.reached[reachedRested]++
	default:
		w.require(1, w.sameWindow(op, r.tenant, last.ended, r.started),
			"%s changes %s in another window, %s after %s did, with a rest of %s", op.policy, r.tenant, r.started.Sub(last.ended), last.policy, rest)
		w.reached[reachedJoined]++
	}
}
