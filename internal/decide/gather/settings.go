package gather

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// refusedFor is how long a value that the API server has refused is left out. The schema or the webhook may have changed by then.
const refusedFor = 24 * time.Hour

// notShown stands for a value that no record may have.
const notShown = "(not shown)"

// A settingsReader compares the desired values of one instance with the applied ones.
type settingsReader struct {
	*Gatherer
	item    *plan.Item
	subject subject
	history []v1alpha1.PastRun
	// before and blocked are as the record has them.
	before  []v1alpha1.PendingSetting
	blocked []v1alpha1.BlockedSetting

	applied, unpinned []v1alpha1.SettingValue
}

// readSettings lists what is pending, and tells the tenant of what cannot be applied or was taken back. The only error is cluster.ErrPending.
func (g *Gatherer) readSettings(item *plan.Item, s subject, history []v1alpha1.PastRun) (pending error) {
	status := &item.Status
	r := settingsReader{Gatherer: g, item: item, subject: s, history: history, before: status.Pending, blocked: status.BlockedSettings}
	status.Pending = nil
	if !item.Facts.Unselected {
		status.BlockedSettings = nil
		for i := range g.Policy.Settings {
			pending = cmp.Or(r.read(&g.Policy.Settings[i]), pending)
		}
		item.ShowBlockedSettings()
		r.compareWithRecord()
	}
	if setback := status.SettingsSetback; setback != nil && (len(status.Pending) == 0 || g.retried(item, setback.At, string(plan.Settings))) {
		status.SettingsSetback = nil
	}
	r.readApplied()
	r.holdOutdatedRun()
	return pending
}

func (r *settingsReader) read(setting *policy.Setting) error {
	if r.stoppedBy(setting) {
		r.keepBlock(setting, nil, false, false)
		if pendingNamed(r.before, setting.Name) != nil {
			r.hold(setting, "a restore has stopped the service through that field")
		}
		return nil
	}
	desired, errDesired := setting.Desired.Value(r.subject.vars)
	applied, errApplied := setting.Field.GetWritable(r.subject.instance)
	err := cmp.Or(errDesired, errApplied)
	same := err == nil && cluster.SameValue(desired, applied)
	r.keepBlock(setting, desired, err == nil, same)
	switch blocked := r.item.BlockedSetting(setting.Name); {
	case same:
		return nil
	case err != nil:
		r.hold(setting, err.Error())
		return nil
	case applied == nil && size.Of(desired) <= policy.MaxValueBytes && blocked != nil && !blocked.TryAlone:
		r.pinPastBlock(setting, blocked)
		return nil
	case applied == nil && size.Of(desired) <= policy.MaxValueBytes:
		r.unpinned = append(r.unpinned, setting.With(desired))
		return nil
	}
	why, pending := r.whyNotApplicable(setting, applied, desired)
	if why != "" {
		r.hold(setting, why)
		return pending
	}
	r.list(v1alpha1.PendingSetting{Name: setting.Name, From: plan.JSONOf(applied), To: plan.JSONOf(desired)})
	r.applied = append(r.applied, setting.With(applied))
	r.noticeRevert(setting, desired)
	if r.item.BlockedSetting(setting.Name) == nil || r.item.BlockedSetting(setting.Name).TryAlone {
		r.item.Facts.SettingLags = cmp.Or(r.item.Facts.SettingLags, notReported(setting, r.subject, applied))
	}
	return pending
}

// stoppedBy is true while the value in a setting's field is that with which a restore has stopped the service.
func (r *settingsReader) stoppedBy(setting *policy.Setting) bool {
	stop, status := r.Policy.Stop(), &r.item.Status
	restoring := status.Run != nil && status.Run.Phase == v1alpha1.PhaseRestoring
	leftStopped := status.Failure != nil && status.Failure.RunningValue != nil
	return (restoring || leftStopped) && stop != nil && stop.IsSetOn(r.subject.instance) &&
		policy.Written{Path: stop.Field}.Overlaps(policy.Written{Path: setting.Field})
}

// pinPastBlock gives a field that was removed its last value, because the service may else fall back on the one that has failed.
func (r *settingsReader) pinPastBlock(setting *policy.Setting, blocked *v1alpha1.BlockedSetting) {
	entry := v1alpha1.PendingSetting{Name: setting.Name, Reason: blocked.Reason, Message: blocked.Message}
	if was := pendingNamed(r.before, setting.Name); was != nil && was.From != nil && blocked.Reason != v1alpha1.ReasonWriteRejected {
		entry.From, entry.To = was.From, was.To
		r.unpinned = append(r.unpinned, setting.With(plan.ValueOf(was.From)))
	}
	r.list(entry)
}

// keepBlock drops the block of a value once the tenant wants another, a person has cleared it, or the instance works with it.
func (r *settingsReader) keepBlock(setting *policy.Setting, desired any, readable, isApplied bool) {
	// A block that no setting has the name of may be this one's, from before a new name.
	found, status := lookup.First(r.blocked, func(b v1alpha1.BlockedSetting) bool {
		return b.Name == setting.Name || r.Policy.SettingNamed(b.Name) == nil && b.Digest == plan.Fingerprint(desired)
	}), &r.item.Status
	if found == nil || readable && found.Digest != plan.Fingerprint(desired) || r.retried(r.item, found.At, string(plan.Settings)) ||
		isApplied && status.Run == nil && status.Failure == nil {
		return
	}
	kept := *found
	kept.Name = setting.Name
	kept.TryAlone = kept.TryAlone || kept.Reason == v1alpha1.ReasonWriteRejected && r.Plan.Now.Sub(kept.At.Time) >= refusedFor
	status.BlockedSettings = append(status.BlockedSettings, kept)
}

// whyNotApplicable is empty if a run can write a value, and write the old one back.
func (r *settingsReader) whyNotApplicable(setting *policy.Setting, applied, desired any) (why string, pending error) {
	switch {
	case desired == nil:
		return fmt.Sprintf("it has no desired value, and %s cannot be removed; set the value that you want", setting.Field), nil
	case max(size.Of(desired), size.Of(applied)) > policy.MaxValueBytes:
		return fmt.Sprintf("its value is larger than %d bytes; shorten it", policy.MaxValueBytes), nil
	case policy.HoldsSecret(setting.With(desired)), policy.HoldsSecret(setting.With(applied)):
		return "its value looks like a secret, which a run would store on the record; keep it in a Secret, and name that in the setting", nil
	}
	leavesEntries := func(schema cluster.Schema) bool {
		return schema.KeepsEntries(applied, desired) || !setting.OneWay && schema.KeepsEntries(desired, applied)
	}
	if !leavesEntries(nil) {
		return "", nil
	}
	schema, pending := cluster.SchemaOf(r.reader, r.Policy.Spec.Instances.TypeRef)
	// The CLI may have been given files without the CRD.
	if leavesEntries(schema.Below(setting.Field...)) && (schema != nil || !r.Plan.Can.AssumeMetrics) {
		why = fmt.Sprintf("it adds or removes an entry, and no write can remove one from %s; %s must make that field atomic in its schema, "+
			"or give each entry a setting of its own", setting.Field, advice.Team)
	}
	return why, pending
}

func (r *settingsReader) hold(setting *policy.Setting, why string) {
	r.list(v1alpha1.PendingSetting{Name: setting.Name, Reason: v1alpha1.ReasonInvalidSetting,
		Message: text.Clip("The setting "+setting.Name+" is not applied, because "+text.Scrub(why), text.MaxMessage/2)})
}

// list keeps the times of an entry that the record has with the same value.
func (r *settingsReader) list(entry v1alpha1.PendingSetting) {
	entry.Since = *r.Plan.Time()
	if was := pendingNamed(r.before, entry.Name); was != nil && cluster.SameValue(plan.ValueOf(was.To), plan.ValueOf(entry.To)) {
		entry.Since, entry.NotBefore = was.Since, was.NotBefore
	}
	r.item.Status.Pending = append(r.item.Status.Pending, entry)
}

func pendingNamed(all []v1alpha1.PendingSetting, name string) *v1alpha1.PendingSetting {
	return lookup.First(all, func(p v1alpha1.PendingSetting) bool { return p.Name == name })
}

// noticeRevert blocks a value that is pending again soon after our run wrote it. To write it anew would restart the service in each window.
func (r *settingsReader) noticeRevert(setting *policy.Setting, desired any) {
	// The run in flight is not in the history, and may be what has replaced the value.
	if run := r.item.Status.Run; r.item.BlockedSetting(setting.Name) != nil || run != nil && setting.In(run.To) != nil {
		return
	}
	for _, run := range r.history {
		wrote := setting.In(run.To)
		if wrote == nil || run.Kind != v1alpha1.RunReconfigure || run.WrittenAt == nil {
			continue
		}
		stayed := run.Outcome == v1alpha1.OutcomeSucceeded || run.Outcome == v1alpha1.OutcomeSuperseded || run.Inconclusive
		if stayed && cluster.SameValue(wrote.Value, desired) && r.Plan.Now.Sub(run.FinishedAt.Time) < plan.RevertWithin &&
			!r.retried(r.item, run.FinishedAt, string(plan.Settings)) {
			why := advice.SettingBlocked(*wrote, nil, v1alpha1.ReasonReverted)
			r.item.BlockSetting(setting.With(desired), v1alpha1.BlockedSetting{At: *r.Plan.Time(), Reason: v1alpha1.ReasonReverted, Message: why})
			r.item.Warn("Maintenance"+string(v1alpha1.ReasonReverted), why)
		}
		return
	}
}

func (r *settingsReader) compareWithRecord() {
	f, pending := &r.item.Facts, r.item.Status.Pending
	var invalid, takenBack []string
	for _, entry := range pending {
		was := pendingNamed(r.before, entry.Name)
		if was != nil && was.Since.Equal(&entry.Since) && was.Message == entry.Message && cluster.SameValue(plan.ValueOf(was.To), plan.ValueOf(entry.To)) {
			continue
		}
		f.PendingChanged, f.NewlyPending = true, f.NewlyPending || entry.Reason == ""
		if entry.Reason == v1alpha1.ReasonInvalidSetting {
			invalid = append(invalid, entry.Message)
		}
	}
	for _, was := range r.before {
		setting := r.Policy.SettingNamed(was.Name)
		if pendingNamed(pending, was.Name) != nil || setting == nil {
			continue
		}
		f.PendingChanged = true
		if applied, _ := setting.Field.Get(r.subject.instance); was.Reason == "" && cluster.SameValue(applied, plan.ValueOf(was.From)) {
			takenBack = append(takenBack, plan.DescribePending(was))
		}
	}
	if len(invalid) > 0 {
		r.item.Warn("Maintenance"+string(v1alpha1.ReasonInvalidSetting), text.Sentences(invalid...))
	}
	if len(takenBack) > 0 {
		r.item.AddEvent(plan.Event{Kind: v1alpha1.NewsCalledOff, Reason: "MaintenancePendingCancelled",
			Message: "the edit was taken back, so this is no longer pending: " + text.Join(takenBack)})
	}
}

// readApplied adds the fields that a run has stored, which the policy may no longer name.
func (r *settingsReader) readApplied() {
	var about []v1alpha1.SettingValue
	if run := r.item.Status.Run; run != nil {
		about = run.To.Settings.List()
	}
	if r.item.FailedInUpkeep() {
		about = append(about, r.item.Record.Failed.New.Settings.List()...)
	}
	for _, slot := range r.slotsOf[r.item.UID] {
		about = append(about, slot.To.Settings.List()...)
	}
	for _, v := range about {
		if slices.ContainsFunc(r.applied, func(known v1alpha1.SettingValue) bool { return known.FieldPath == v.FieldPath }) {
			continue
		}
		v.Value, _ = policy.FieldOf(v).Get(r.subject.instance)
		if size.Of(v.Value) > policy.MaxValueBytes || policy.HoldsSecret(v) {
			v.Value = notShown
		}
		r.applied = append(r.applied, v)
	}
	r.item.Facts.Applied = v1alpha1.NewSettingValues(r.applied)
	r.item.Facts.Unpinned = v1alpha1.NewSettingValues(r.item.OneWrite(r.unpinned))
}

// holdOutdatedRun keeps a value that is no longer desired from being written. It may be a typing error that the tenant has just mended.
func (r *settingsReader) holdOutdatedRun() {
	run := r.item.Status.Run
	if run == nil || run.Kind != v1alpha1.RunReconfigure || run.WrittenAt != nil || r.item.Has(run.To) {
		return
	}
	for _, v := range run.To.Settings.List() {
		entry, setting := pendingNamed(r.item.Status.Pending, v.Name), r.Policy.SettingNamed(v.Name)
		if entry == nil || setting.Field.String() != v.FieldPath || !cluster.SameValue(plan.ValueOf(entry.To), v.Value) {
			r.item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonCancelled, "that value of the setting "+v.Name+" is no longer desired")
			return
		}
	}
}

// notReported says how a setting's running differs from a value. It is empty if it does not, or the policy has none.
func notReported(setting *policy.Setting, s subject, value any) string {
	if setting.Running == nil {
		return ""
	}
	reported, err := setting.Running.Value(s.vars)
	switch {
	case err != nil:
		return err.Error()
	case cluster.Reports(reported, value):
		return ""
	case policy.HoldsSecret(setting.With(reported)):
		reported = notShown
	}
	return fmt.Sprintf("it runs with %s=%s, not %s", setting.Name, plan.ShowValue(reported), plan.ShowValue(value))
}
