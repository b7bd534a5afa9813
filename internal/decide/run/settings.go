package run

import (
	"regexp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func init() {
	kinds[v1alpha1.RunReconfigure] = kindRules{due: pendingSettings, refused: refusedSettings, fail: failSettings, ended: noteReconfigured,
		succeed: func(d *driver) result { return succeeded("changed from %s", fromTo(d.run)) }}
}

func pendingSettings(c work.Context, item *plan.Item) []plan.Order {
	if order, found := c.Policy.NextSettings(item, time.Time{}); found {
		return []plan.Order{order}
	}
	return nil
}

// failSettings also heeds a oneWay that the policy has got since the run began.
func failSettings(d *driver, problem *plan.Signal) result {
	values := d.run.To.Settings.List()
	for at, v := range values {
		setting := d.Policy.SettingOf(v)
		values[at].OneWay = v.OneWay || setting != nil && setting.OneWay
	}
	d.run.To.Settings = v1alpha1.NewSettingValues(values)
	return failChange(d, problem)
}

func noteReconfigured(e *ending) {
	if e.Outcome != v1alpha1.OutcomeRolledBack || plan.WayBack(e.run.From, e.run.To) != e.run.From {
		e.item.Status.ReconfiguredAt = e.Plan.Time()
	}
}

// dropRevertedSettings goes on without the values that someone has put back, so that the others are still ours to roll back.
func (d drift) dropRevertedSettings() {
	run := d.run
	written := run.Phase == v1alpha1.PhaseVerifying || run.Phase == v1alpha1.PhaseApplying && d.item.Stamped(plan.Forward)
	old, changed := run.From.Settings.List(), run.To.Settings.List()
	if run.Kind != v1alpha1.RunReconfigure || !written || len(old) != len(changed) {
		return
	}
	var from, to, reverted []v1alpha1.SettingValue
	for at, now := range d.item.Current(run.To).Settings.List() {
		if cluster.SameValue(now.Value, old[at].Value) {
			reverted = append(reverted, changed[at])
		} else {
			from, to = append(from, old[at]), append(to, changed[at])
		}
	}
	rest := v1alpha1.Values{Settings: v1alpha1.NewSettingValues(to)}
	if len(reverted) == 0 || len(to) == 0 || !d.item.Has(rest) {
		return
	}
	undone := v1alpha1.Values{Settings: v1alpha1.NewSettingValues(reverted)}
	d.block(undone, v1alpha1.ReasonReverted)
	why := "someone else has undone " + plan.Describe(undone)
	d.item.Warn("Maintenance"+string(v1alpha1.ReasonReverted), text.Sentences(why, "take the fields of the settings out of Git"))
	addNote(run, why)
	// The evidence was read for the values of before.
	run.From.Settings, run.To, d.item.Moved = v1alpha1.NewSettingValues(from), rest, true
}

// blockSettings blocks all the values of a run, because nothing tells which of them is at fault.
func (d *driver) blockSettings(values v1alpha1.SettingValues, reason v1alpha1.Reason) {
	all := values.List()
	for _, v := range all {
		d.item.BlockSetting(v, v1alpha1.BlockedSetting{At: *d.Plan.Time(), Reason: reason, Message: advice.SettingBlocked(v, all, reason)})
	}
}

// refusedSettings ends the run at once: each write that it has sent was the same, so none can land late.
func refusedSettings(d *driver, why string) result {
	return finish(v1alpha1.OutcomeWriteRejected, text.Sentences(d.blameRefusal(d.run.To.Settings, why), "the instance was not changed"))
}

// blameRefusal blocks the values whose fields the API server names. If it names none of several, each is tried alone.
// The next write differs, so it need not wait.
func (d *driver) blameRefusal(values v1alpha1.SettingValues, why string) (message string) {
	all := values.List()
	blamed := slices.DeleteFunc(slices.Clone(all), func(v v1alpha1.SettingValue) bool {
		return !regexp.MustCompile(regexp.QuoteMeta(v.FieldPath) + `($|[^\w-])`).MatchString(why)
	})
	unclear := len(blamed) == 0 && len(all) > 1
	if len(blamed) == 0 {
		blamed = all
	}
	if slices.ContainsFunc(all, policy.HoldsSecret) {
		why = "its answer is left out, because it may repeat a secret"
	}
	var names []string
	for _, v := range blamed {
		d.item.BlockSetting(v, v1alpha1.BlockedSetting{At: *d.Plan.Time(), Reason: v1alpha1.ReasonWriteRejected, TryAlone: unclear,
			Message: "The API server refuses the setting " + v.Name + ", so change its value: " + why})
		names = append(names, v.Name)
	}
	delete(d.Plan.Ledger.FailedWrites, d.writer().ledgerKey())
	if unclear {
		return "the API server refuses one of the settings " + text.Join(names) + ", so each is tried alone: " + why
	}
	return "the API server refuses the value of " + text.Join(names) + ": " + why
}

// pinSettings writes the desired values into the fields that are not set. The only error is cluster.ErrPending.
func (d *driver) pinSettings() error {
	w, unpinned := d.writer(), d.item.Facts.Unpinned
	if why := w.rejection(); why != "" {
		d.item.Warn("Maintenance"+string(v1alpha1.ReasonWriteRejected), d.blameRefusal(unpinned, why))
		return nil
	}
	// It has no stamp, because the fields are not in Git and nobody would undo it.
	o, err := w.withFields(fieldsOf(unpinned))
	if o != nil {
		d.item.Writes = append(d.item.Writes, o)
	}
	return err
}
