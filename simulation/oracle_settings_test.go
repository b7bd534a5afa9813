package simulation_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	reachedAskedOutside = "settings that were applied outside the window, on request"
	reachedOneWay       = "a rollback that left a oneWay value"
	reachedRefused      = "a refused value that was held"

	// requestCovers is how long after a reconfigure request an edit may still be seen for the first time.
	requestCovers = 5 * time.Minute
)

type settingValue struct{ setting, value string }

type blockedValue struct {
	failure
	value string
}

func valuesIn(v v1alpha1.Values) (all []settingValue) {
	for _, one := range v.Settings.List() {
		all = append(all, settingValue{one.Name, fmt.Sprint(one.Value)})
	}
	return all
}

func appliedPaths(values []settingValue) (paths [][]string) {
	for _, v := range values {
		paths = append(paths, []string{"spec", "applied", v.setting})
	}
	return paths
}

// checkPin makes sure that a write without a run, and so without a window, changes nothing for the service.
func (w *world) checkPin(op *operation, before, after *cluster.Object) {
	name := before.GetName()
	w.require(1, !op.rules.suspended && before.GetAnnotations()[cluster.AnnotationPaused] == "", "%s is pinned while it is paused", name)
	w.require(1, configOf(before) == configOf(after), "%s goes from %+v to %+v without a run", name, configOf(before), configOf(after))
	w.checkFields(before, after, []string{"spec", "applied"})
}

func (w *world) checkSettingsWrite(op *operation, before, after *cluster.Object, run *v1alpha1.Run) {
	name, s, from, to := before.GetName(), w.server(before.GetUID()), valuesIn(run.From), valuesIn(run.To)
	w.require(4, run.Phase == v1alpha1.PhaseApplying && len(from) == len(to),
		"%s gets settings in %s, from %v to %v", name, run.Phase, from, to)
	w.checkFields(before, after, appliedPaths(to)...)
	w.checkUpkeepGates(op, before, run)
	for i, v := range to {
		w.require(4, appliedOn(before, v.setting) == from[i].value && appliedOn(after, v.setting) == v.value,
			"%s goes from %+v to %+v, but its record has %v to %v", name, configOf(before), configOf(after), from, to)
		w.require(9, wantedOn(before, v.setting) == v.value, "%s gets %v, which its tenant no longer wants", name, v)
		if blocked, is := s.blockedValues[v.setting]; is && blocked.value == v.value {
			w.require(8, w.excused(blocked.failure, w.retried[name]), "%s gets %v again after that has failed", name, v)
		}
		for _, request := range op.fleet.Status.Requests {
			covered := s.firstWanted[v].Sub(request.StoredAt.Time) <= requestCovers+w.setBack
			w.require(1, v1alpha1.ByRequest+request.Name != run.RequestedBy || covered, "%s gets %v for a request from long before that edit", name, v)
		}
	}
	if !op.rules.open(before.GetAnnotations()[v1alpha1.AnnotationWindow], op.decided) {
		w.reached[reachedAskedOutside]++
	}
}

func (w *world) checkSettingsGoBack(before, after *cluster.Object, run *v1alpha1.Run) {
	name, from := before.GetName(), valuesIn(run.From)
	w.checkFields(before, after, appliedPaths(from)...)
	w.require(6, appliedOn(before, disk) == appliedOn(after, disk), "the disk of %s is rolled back, although it is oneWay", name)
	for _, v := range from {
		w.require(4, v.setting == disk || appliedOn(after, v.setting) == v.value,
			"%s goes back to %+v, but came from %v", name, configOf(after), from)
		if v.setting == disk {
			w.reached[reachedOneWay]++
		}
	}
	s := w.server(before.GetUID())
	s.changedAt, s.changedBy = w.now, run.ID
}

// hasSettingsOf tells whether a service runs with what a run has left. To a policy that cannot read a value, any restart seems to bring it.
func (w *world) hasSettingsOf(op *operation, now spell, s *server, run *v1alpha1.Run, outcome v1alpha1.Outcome) bool {
	from := valuesIn(run.From)
	for i, v := range valuesIn(run.To) {
		if outcome == v1alpha1.OutcomeRolledBack && v.setting != disk {
			v = from[i]
		}
		unread := v.setting == clients && op.rules.clientsUnread &&
			slices.ContainsFunc(s.during(s.changedAt.Add(-maxLag-maxSlow), op.read), spell.looksDown)
		if now.config.of(v.setting) != v.value && !unread {
			return false
		}
	}
	return true
}

// noteSettingsEnd blocks all values of a run that has failed, unless the tenant has touched one since it began.
func (w *world) noteSettingsEnd(s *server, ended v1alpha1.PastRun) {
	w.reconfigures[ended.ID] = true
	if ended.Outcome == v1alpha1.OutcomeSucceeded || ended.WrittenAt == nil || ended.Kind == v1alpha1.RunExternal {
		return
	}
	failed := ended.Outcome == v1alpha1.OutcomeRolledBack || ended.Outcome == v1alpha1.OutcomeFailed && !ended.Inconclusive
	for _, v := range valuesIn(ended.To) {
		if s.failedValues[v] = true; failed && s.editedAt[v.setting].Equal(s.firstWanted[v]) {
			s.blockedValues[v.setting] = blockedValue{failure{run: ended.ID, started: ended.StartedAt.Time}, v.value}
		}
	}
}

// checkPending makes sure that a record lists just the edits that wait, as its Operation has seen them.
func (w *world) checkPending(op *operation, record *v1alpha1.MaintenanceRecord) {
	name := record.Spec.Instance.Name
	if watched := record.Status.Watched; watched != nil && op.decided.Sub(watched.At.Time) < maxLag {
		return // A tick leaves alone what a watch has only just written.
	}
	if w.leftByFormerPolicy(record, op.seen[name].instance) {
		return
	}
	var listed []string
	for _, p := range record.Status.Pending {
		if p.To != nil {
			listed = append(listed, p.Name)
		}
		if p.Reason == v1alpha1.ReasonWriteRejected {
			w.reached[reachedRefused]++
		}
	}
	pending := pendingOn(op.seen[name].instance)
	w.require(13, slices.Equal(listed, pending), "the tenant of %s waits for %v, and its record lists %v", name, pending, listed)
}
