package health

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// fewestControls is how many instances a comparison of metrics needs before it can do without those in a watch.
const fewestControls = 3

// Proved is true of a wave that has run a target for its whole soak.
func Proved(w v1alpha1.WaveStatus) bool { return w.Soaked && w.Ran && w.Unproven == "" }

// Controls are the instances against which those that we have changed are compared.
type Controls struct {
	// Untouched are in no run and no watch. Watched make up their number for the metrics, but never show an outage.
	Untouched, Watched []*plan.Item
}

// All are those whose metrics are compared with.
func (c Controls) All() []*plan.Item { return slices.Concat(c.Untouched, c.Watched) }

// ControlGroup leaves out the instances that are down on purpose, or for a reason that is known.
func ControlGroup(p *plan.Plan) Controls {
	var untouched, watched []*plan.Item
	for _, item := range p.Items {
		f, s := &item.Facts, &item.Status
		switch {
		case item.Untouched, f.Unselected, f.Deleting, f.Paused != "", f.SuspendedBy != "", f.Neighbour != "", s.Failure != nil, s.NotYetHealthy:
		case item.Changing(), f.ChangedFrom != v1alpha1.Values{} && item.Record.Exists():
		case f.ScaledToZero, f.Suspended && len(f.Health) > 0:
		case item.Watched(p.Now):
			watched = append(watched, item)
		default:
			untouched = append(untouched, item)
		}
	}
	if len(untouched) < fewestControls {
		return Controls{untouched, watched}
	}
	return Controls{Untouched: untouched}
}
