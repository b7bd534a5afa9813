package gather

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// readRepeated finds the settings that our last write may have set, which the next write sends again. After a crash both may come
// from one Operation, and so from one field manager. The second would then remove them, and a pending value would reach the service.
// To send all of them each time would grow managedFields.
func (g *Gatherer) readRepeated(item *plan.Item, s subject, history []v1alpha1.PastRun) {
	if len(g.Policy.Settings) == 0 || item.Status.Run == nil && !g.mayPin(item) {
		return
	}
	id, _ := plan.ParseStamp(stampOn(s.instance))
	last := lookup.First(history, func(run v1alpha1.PastRun) bool { return run.ID == id })
	// A pin leaves no stamp.
	afterPin := id == "" || item.Status.Run == nil
	var values []v1alpha1.SettingValue
	for i := range g.Policy.Settings {
		setting := &g.Policy.Settings[i]
		value, _ := setting.Field.Get(s.instance)
		if value != nil && !setting.Field.ThroughList() && size.Of(value) <= policy.MaxValueBytes &&
			(afterPin || last != nil && setting.In(last.To) != nil) {
			values = append(values, setting.With(value))
		}
	}
	item.Facts.Repeated = v1alpha1.NewSettingValues(values)
}

func (g *Gatherer) mayPin(item *plan.Item) bool {
	f, revision := &item.Facts, g.Policy.Revision
	return !f.Unpinned.IsZero() || g.Policy.Version != nil && f.Version.Value == "" ||
		revision != nil && revision.Adopt && f.Pinning == plan.Unpinned
}
