package health

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// fewestControls is how many instances a control group needs before it can do without those in a soak.
const fewestControls = 3

// Soaking tells whether an instance runs the target of our last upgrade, in a wave that has yet to finish its soak of that target.
func Soaking(p *plan.Plan, pol *policy.Policy, item *plan.Item) bool {
	return pol.WaveNamed(item.Status.Wave).Soak > 0 && Proving(p, item)
}

// Proving is Soaking for a wave with or without a soak.
func Proving(p *plan.Plan, item *plan.Item) bool {
	change := item.Record.Change
	if change == nil || change.Kind != v1alpha1.RunUpgrade || item.Facts.Unselected || item.Status.Wave == "" || !item.Has(change.To) {
		return false
	}
	return slices.ContainsFunc(plan.Targets(change.To), func(name string) bool {
		at := slices.IndexFunc(p.Fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool { return t.Target == name })
		return at < 0 || !slices.ContainsFunc(p.Fleet.Status.Targets[at].Waves, func(w v1alpha1.WaveStatus) bool { return w.Name == item.Status.Wave && Proved(w) })
	})
}

// Proved is true of a wave that has run a target for its whole soak.
func Proved(w v1alpha1.WaveStatus) bool { return w.Soaked && w.Ran && w.Unproven == "" }

// Controls are the instances against which those that we have changed are compared.
type Controls struct {
	// Untouched are in no run and no soak. Soaking make up their number, if they are too few.
	Untouched, Soaking []*plan.Item
}

// All is the whole control group.
func (c Controls) All() []*plan.Item { return slices.Concat(c.Untouched, c.Soaking) }

// ControlGroup leaves out the instances that are down on purpose, or for a reason that is known.
func ControlGroup(p *plan.Plan, pol *policy.Policy) Controls {
	var untouched, soaking []*plan.Item
	for _, item := range p.Items {
		f, s := &item.Facts, &item.Status
		switch {
		case item.Untouched, f.Unselected, f.Deleting, f.Paused, f.SuspendedBy != "", f.Neighbour != "", s.Failure != nil, s.NotYetHealthy:
		case s.Run != nil && s.Run.Kind != v1alpha1.RunBackup, f.ChangedFrom != v1alpha1.Values{} && item.Record.Exists():
		case Soaking(p, pol, item):
			soaking = append(soaking, item)
		default:
			untouched = append(untouched, item)
		}
	}
	if len(untouched) < fewestControls {
		return Controls{untouched, soaking}
	}
	return Controls{Untouched: untouched}
}
