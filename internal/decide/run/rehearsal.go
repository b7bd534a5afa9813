package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// StartRehearsal begins the rehearsal of an order, in a slot that the fleet has stored.
func StartRehearsal(c work.Context, item *plan.Item, order plan.Order, id string) {
	item.Status.Rehearsal = &v1alpha1.Rehearsal{Spec: item.Facts.Spec, Copy: names.Rehearsal(item.Name, id)}
	// As a backup, the run reuses none, and heeds no window.
	item.Status.Rehearsal.Run.RunSummary = v1alpha1.RunSummary{ID: id, Kind: v1alpha1.RunBackup, StartedAt: *c.Plan.Time(),
		From: item.Facts.Values(), To: order.To, RequestedBy: order.By, SkippedGates: order.Skip}
	drivers(c)(item).inRehearsal().apply(divert(BackingUpForCopy))
}

func rehearsed(outcome v1alpha1.RehearsalOutcome, cause string) result {
	return result{rehearsed: &v1alpha1.PastRehearsal{Outcome: outcome, Cause: cause}}
}

func copyFailed(cause string) result  { return rehearsed(v1alpha1.RehearsalCopyFailed, cause) }
func dropRehearsal(why string) result { return rehearsed("", why) }

// inRehearsal drives the run of the instance's rehearsal: on the copy once there is one, and until then on the instance without its holds.
func (d *driver) inRehearsal() *driver {
	of, state := cmp.Or(d.item.Copy, d.item), d.item.Status.Rehearsal
	standIn := &plan.Item{Namespace: of.Namespace, Name: of.Name, UID: of.UID, ResourceVersion: of.ResourceVersion, Facts: of.Facts}
	standIn.Status.Run, standIn.Status.Quotes, standIn.Facts.InOutage = &state.Run, d.item.Status.Quotes, false
	return &driver{Context: d.Context, item: standIn, run: &state.Run, rehearsal: state, original: d.item, catalog: d.catalog}
}

func backUpForCopy(d *driver) (result, error) {
	r, err := d.takeBackup()
	if err != nil && !errors.Is(err, cluster.ErrPending) {
		return copyFailed("there is no backup to restore: " + err.Error()), nil
	} else if r.done != "" {
		return divert(RestoringCopy), nil
	}
	return stay, err
}

func markRestoringCopy(d *driver) {
	d.run.Kind = v1alpha1.RunUpgrade // The phase stays, so the copy is judged as an instance before its change.
	verify := d.Policy.Verify
	afterRestore := 2*verify.Timeout + verify.StableFor
	if verify.SmokeTest != nil {
		afterRestore += verify.Timeout
	}
	d.rehearsal.Expires = metav1.NewTime(d.run.Deadline.Add(afterRestore))
}

// onCopy adds what the stages of the copy share: it is made once, and must still be there.
func onCopy(advance func(rehearsalCopy) (result, error)) func(*driver) (result, error) {
	return func(d *driver) (result, error) {
		instance, err := d.Instance(d.original)
		switch copied := d.original.Copy; {
		case instance == nil:
			return stay, err
		case copied == nil && !d.rehearsal.CopySeen:
			return rehearsalCopy{d, instance}.makeCopy()
		case (copied == nil || copied.Facts.Deleting) && d.Plan.Now.Before(d.rehearsal.Expires.Time):
			return copyFailed("the copy was deleted before the rehearsal had ended"), nil
		case copied == nil, copied.Facts.Deleting:
			return dropRehearsal("its copy has expired, so ticks may not have run"), nil
		}
		d.remember(d.rehearsal.Copy, work.Progress{Seen: true})
		return advance(rehearsalCopy{d, instance})
	}
}

func (c rehearsalCopy) writeToCopy() (result, error) {
	switch {
	case c.item.Has(c.run.To):
		c.run.WrittenAt = c.Plan.Time()
		return divert(VerifyingCopy), nil
	case c.writer().rejection() != "":
		return copyFailed("the write to the copy was rejected: " + c.writer().rejection()), nil
	case c.late() && c.run.Sent != nil:
		return dropRehearsal("the write to the copy has not landed in time"), nil
	}
	object, err := c.Instance(c.item)
	_, _, pending := c.tryEvidence()
	if object == nil || pending != nil {
		return stay, cmp.Or(err, pending)
	}
	err = c.writer().writeValues(c.run.To, plan.Forward)
	for _, write := range c.item.Writes {
		// The Operation that created the copy may be the one that writes it, and would then remove all that it leaves out.
		write.SetOwnerReferences(object.GetOwnerReferences())
		for key, value := range object.GetLabels() {
			if strings.HasPrefix(key, v1alpha1.Group+"/") {
				cluster.Set(write, value, "metadata", "labels", key)
			}
		}
		c.run.Sent = cmp.Or(c.run.Sent, &v1alpha1.Sent{Name: c.item.Name, At: *c.Plan.Time()})
	}
	return stay, err
}

// verifyCopy passes only a copy that still has the target, and the data.
func (c rehearsalCopy) verifyCopy() (result, error) {
	if !c.item.Has(c.run.To) {
		return copyFailed("someone changed the copy's version or revision while it was being verified"), nil
	}
	data, err := c.hasData()
	if err != nil {
		return stay, err
	} else if data.Verdict != plan.Healthy {
		c.item.Facts.Health = append(slices.Clip(c.item.Facts.Health), data)
	}
	switch found, err := c.verification().verify(); {
	case found == nil:
		return stay, err
	case found.Verdict == plan.Healthy:
		return rehearsed(v1alpha1.RehearsalPassed, ""), nil
	case found.Verdict == plan.Unhealthy:
		return rehearsed(v1alpha1.RehearsalUpgradeFailed, found.Message), nil
	case found.Excused, found.Source == plan.FromMetric:
		return dropRehearsal(found.Message), nil
	default:
		return copyFailed(found.Message), nil
	}
}

// endRehearsal stores a result. In an outage a failure says nothing about the instance's data.
func (d *driver) endRehearsal(past v1alpha1.PastRehearsal) {
	item, run, passed := d.original, d.run, past.Outcome == v1alpha1.RehearsalPassed
	if past.Outcome != "" && !passed && d.Plan.Fleet.Status.Outage.Lasts() {
		past.Outcome, past.Cause = "", "there is an outage"
	}
	if past.Outcome == "" {
		item.Rehearsals().CallOff(past.Cause, d.Plan.Now)
		return
	}
	past.ID, past.At, past.To, past.RequestedBy = run.ID, *d.Plan.Time(), run.To, run.RequestedBy
	past.StartedAt, past.Spec, past.Cause = run.StartedAt, d.rehearsal.Spec, text.Clip(past.Cause, 2*text.MaxMessage/3)
	if d.rehearsal.CopySeen {
		past.Copy = d.rehearsal.Copy
	}
	event := plan.EventOfRehearsal(past)
	switch {
	case passed, past.Outcome == v1alpha1.RehearsalUpgradeFailed:
		item.Status.RehearsalSetback = nil
	case item.Rehearsals().AskedBy(run.RequestedBy): // A request takes any result for its answer.
	case past.Outcome == v1alpha1.RehearsalRestoreFailed:
		item.Rehearsals().PutOff(d.Plan.Now, d.Policy.Rehearsal.KeepFailedFor, event.Message)
	default:
		item.Rehearsals().PutOff(d.Plan.Now, 0, event.Message)
	}
	item.Rehearsals().AddResult(past, d.Plan.Fleet.Status.Requests)
	item.AddEvent(event)
	item.Status.Rehearsal, item.Status.RehearsedAt, item.Moved = nil, d.Plan.Time(), true
}

// A rehearsalCopy makes the copy of an instance, and takes it through the upgrade.
type rehearsalCopy struct {
	*driver
	// instance is the original's object.
	instance *cluster.Object
}

// makeCopy creates the timer, and then the copy that it owns.
func (c rehearsalCopy) makeCopy() (result, error) {
	noTicks, name := dropRehearsal("its copy was not made in time, so ticks may not have run"), c.rehearsal.Copy
	if c.late() && c.run.Sent == nil || !c.Plan.Now.Before(c.rehearsal.Expires.Time) {
		return noTicks, nil
	}
	vars, errVars := c.copyVars()
	timer, err := c.timerOfCopy()
	err = cmp.Or(err, errVars)
	if err == nil {
		c.run.Sent = cmp.Or(c.run.Sent, &v1alpha1.Sent{At: *c.Plan.Time()})
	}
	if err == nil && timer != nil && !c.late() {
		c.run.Sent.Name = name
		_, _, err = c.ensure(work.Spec{Type: c.Policy.Spec.Instances.TypeRef, Namespace: c.instance.GetNamespace(), Name: name,
			Get: func() (*cluster.Object, error) { return nil, nil }, //nolint:nilnil // Select has just looked for it.
			Render: func(o *cluster.Object) error {
				own(o, timer)
				cluster.Set(o, c.Policy.Name, "metadata", "labels", v1alpha1.LabelRehearsal)
				return c.Policy.Rehearsal.Fill(o, c.instance, vars)
			}})
	}
	switch {
	case errors.Is(err, cluster.ErrPending):
		return stay, err
	case err != nil:
		return copyFailed(err.Error()), nil
	case !c.late():
		return stay, nil
	case timer != nil && c.run.Sent.Name != name:
		return noTicks, nil
	}
	return copyFailed("it did not appear within " + schedule.FormatDuration(c.Policy.BackupTimeout()) +
		"; the Events of the policy's Operations may say why"), nil
}

// timerOfCopy is nil until the timer exists. It goes with the instance, if that is deleted first.
func (c rehearsalCopy) timerOfCopy() (timer *cluster.Object, _ error) {
	_, _, err := work.Ensure(c.Context, c.item, work.Spec{Type: cluster.Job, Namespace: c.instance.GetNamespace(), Name: c.rehearsal.Copy,
		Render: func(job *cluster.Object) error {
			own(job, c.instance)
			err := cluster.SetTimer(job, c.Policy.TimerImage())
			cluster.SetTTL(job, c.Plan.Now, c.rehearsal.Expires.Add(c.Policy.Rehearsal.KeepFailedFor))
			return err
		},
		Judge: func(job *cluster.Object) (work.State, string, error) {
			timer = job
			return work.Running, "", nil
		}}, &work.Progress{})
	if err != nil && !errors.Is(err, cluster.ErrPending) && strings.Contains(strings.ToLower(err.Error()), "image") {
		err = fmt.Errorf("if the cluster does not admit the image of its timer, set spec.rehearsal.timerImage: %w", err)
	}
	return timer, err
}

// own also keeps an object from Velero, which would restore it without its owner.
func own(o, owner *cluster.Object) {
	o.SetOwnerReferences(cluster.OwnedBy(owner))
	cluster.Set(o, "true", "metadata", "labels", backup.LabelVeleroExclude)
}

// copyVars are those of the template and of restored. K8up deletes old Backups, so the variable does not need the object.
func (c rehearsalCopy) copyVars() (expr.Vars, error) {
	taken, from := c.run.Backup, c.run.From
	kind, _ := c.Policy.BackupType()
	object, err := c.Reader.Get(kind, taken.Namespace, taken.Name)
	fields := maps.Clone(cmp.Or(object, cluster.Update(kind, taken.Namespace, taken.Name, "", "")).Object)
	snapshots := []any{}
	for _, snapshot := range taken.Snapshots {
		snapshots = append(snapshots, map[string]any{"id": snapshot.ID, "path": snapshot.Path})
	}
	fields["snapshots"] = snapshots
	current, target := c.original.Facts.Rehearsed(from, c.run.To)
	if c.original.Facts.Integer && from.Version != "" {
		current["version"] = c.original.Facts.FieldValue(from) // The copy's field takes a number too.
	}
	return c.Vars(c.instance).With(expr.Backup, fields).With(expr.Current, current).With(expr.Target, target).
		With(expr.Name, c.rehearsal.Copy), err
}

// hasData asks spec.rehearsal.restored. The only error is cluster.ErrPending.
func (c rehearsalCopy) hasData() (plan.Signal, error) {
	object, errCopy := c.Instance(c.item)
	vars, errVars := c.copyVars()
	if object == nil || errVars != nil {
		return plan.NoEvidence(plan.FromCheck, "the copy cannot be read"), cmp.Or(errCopy, errVars)
	}
	switch restored, err := c.Policy.Rehearsal.Restored.Bool(vars.With(expr.Resource, object.Object)); {
	case err != nil:
		return plan.NoEvidence(plan.FromCheck, err.Error()), nil // It is no evidence.
	case !restored:
		return plan.Harm(plan.FromCheck, "spec.rehearsal.restored is false"), nil
	}
	return plan.Signal{Verdict: plan.Healthy}, nil
}

// awaitRestore waits until the copy has the backup's data, and is healthy on the instance's version.
func (c rehearsalCopy) awaitRestore() (result, error) {
	data, errData := c.hasData()
	composite, errComposite := c.composite()
	object, errCopy := c.Instance(c.item)
	if err := cmp.Or(errData, errComposite, errCopy); err != nil || object == nil {
		return stay, err
	}
	signal, from, s := health.Judge(c.item.Facts.Health, health.BeforeRun), c.run.From, &c.original.Status
	synced, _ := cluster.ConditionOf(cmp.Or(composite, object), "Synced")
	ready := data.Verdict == plan.Healthy && signal.Verdict == plan.Healthy
	switch {
	case c.original.Facts.Repository != "" && c.item.Facts.Repository == "":
		return copyFailed("its version field holds no image, but the instance's does; set that from current.image in spec.rehearsal.copy"), nil
	case !c.item.Has(v1alpha1.Values{Version: from.Version}), ready && c.run.To.Revision != "" && !c.item.Has(from):
		return copyFailed(fmt.Sprintf("it has %s, but the instance has %s; set that from current in spec.rehearsal.copy",
			cmp.Or(plan.Describe(c.item.Facts.Values()), "no version"), plan.Describe(from))), nil
	case ready:
		s.LastRestored = &v1alpha1.Restored{At: *c.Plan.Time(), Backup: c.run.Backup.Name}
		// Until now it was not known whether a restore could use this backup.
		if s.LastBackup == nil || !c.run.Backup.FinishedAt.Before(s.LastBackup.FinishedAt) {
			s.LastBackup = c.run.Backup
		}
		if c.run.To == (v1alpha1.Values{}) {
			return rehearsed(v1alpha1.RehearsalPassed, ""), nil
		}
		c.run.From = c.item.Current(c.run.To)
		return divert(ApplyingToCopy), nil
	case !c.late():
		return stay, nil
	case synced.False():
		c.quoteInstance(synced.Message)
		return copyFailed(synced.String() + work.SeeExplain), nil
	}
	said, err := c.controllersSay()
	if err != nil {
		return stay, err
	}
	return rehearsed(v1alpha1.RehearsalRestoreFailed, fmt.Sprintf("%s after backup %s, %s%s",
		schedule.FormatDuration(c.Policy.BackupTimeout()), c.run.Backup.Name, cmp.Or(signal.Message, data.Message), said)), nil
}
