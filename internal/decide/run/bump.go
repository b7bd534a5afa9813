package run

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Forward moves each run that is applying its change one step on.
func Forward(p *plan.Plan, pol *policy.Policy) {
	for _, item := range p.In(v1alpha1.PhaseBackingUp) {
		if pol.Backup == nil {
			item.Finish(v1alpha1.OutcomeCancelled, p.Now, "called off before any change: the policy no longer has a backup")
		}
	}
	catalog := target.NewCatalog(p, pol)
	for _, item := range p.In(v1alpha1.PhaseApplying) {
		writer{plan: p, policy: pol, catalog: catalog, item: item, run: item.Status.Run}.forward()
	}
}

type writer struct {
	plan    *plan.Plan
	policy  *policy.Policy
	catalog *target.Catalog
	item    *plan.Item
	run     *v1alpha1.Run
}

func (w writer) forward() {
	item, run, now := w.item, w.run, w.plan.Now
	if item.Has(run.To) {
		w.landed()
		return
	}
	if off := run.CalledOff; off != nil {
		if item.Late(now) {
			w.end(*off)
		}
		return
	}
	if why := w.unreachable(run.To); why != "" && run.Kind == v1alpha1.RunRollback {
		w.fail(v1alpha1.ReasonRollbackFailed, "cannot roll back: "+why)
		return
	}
	unfit := ""
	if run.Kind == v1alpha1.RunUpgrade && !slices.Contains(run.SkippedGates, v1alpha1.GateHealth) {
		unfit = health.Of(item, health.BeforeRun).Message
	}
	switch veto, rejection := item.WriteHold(), Rejection(w.plan, w.policy, item); {
	case veto != nil:
		w.callOff(v1alpha1.OutcomeCancelled, veto.Reason, veto.Message)
	case rollout.NeedsBackup(w.policy, run) && (run.Backup == nil || run.Backup.FinishedAt == nil):
		w.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonCancelled, "the policy now asks for a backup first")
	case rejection != "":
		w.callOff(v1alpha1.OutcomeWriteRejected, v1alpha1.ReasonWriteRejected, "the write to the instance was rejected: "+rejection)
	case item.Late(now) && unfit != "":
		w.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonUnhealthy, unfit)
	case item.Late(now):
		w.callOff(v1alpha1.OutcomeWriteRejected, v1alpha1.ReasonWriteRejected, "the write to the instance did not land within "+
			schedule.FormatDuration(plan.ApplyTimeout)+"; the Events of the tick's Operations say why")
	case unfit != "":
		item.SetMessage(v1alpha1.ReasonUnhealthy, "the change waits, because "+unfit)
	default:
		w.write(run.To, plan.DirectionOf(run.Kind))
	}
}

func (w writer) landed() {
	w.run.WrittenAt = w.plan.Time()
	w.item.Enter(v1alpha1.PhaseVerifying, w.plan.Now, w.policy.Verify.Timeout)
	if !rollout.NeedsBackup(w.policy, w.run) {
		w.item.TellStarted(fmt.Sprintf("changed from %s to %s; verifying", plan.Describe(w.run.From), plan.Describe(w.run.To)))
	}
}

// callOff keeps the run, and its slot, for as long as a write that was already sent may land.
func (w writer) callOff(outcome v1alpha1.Outcome, reason v1alpha1.Reason, message string) {
	w.run.CalledOff = &v1alpha1.CalledOff{Outcome: outcome, Reason: reason, Message: text.Clip(message, text.MaxMessage)}
	w.run.Deadline = metav1.NewTime(w.plan.Now.Add(plan.LateWriteGrace))
	w.item.Moved = true
}

func (w writer) end(off v1alpha1.CalledOff) {
	if off.Outcome == v1alpha1.OutcomeCancelled && off.Reason != v1alpha1.ReasonUnhealthy {
		w.item.Finish(off.Outcome, w.plan.Now, "called off before any change: "+off.Message)
		return
	}
	w.item.GiveUp(off.Outcome, off.Reason, w.plan.Now, off.Message)
}

func (w writer) unreachable(v v1alpha1.Values) string {
	if v.Revision == "" {
		return ""
	}
	return w.catalog.Revisions.Unreachable(w.item, v)
}

func (w writer) write(v v1alpha1.Values, direction plan.Direction) {
	o := Write(w.policy, w.item, direction)
	if v.Version != "" {
		cluster.Set(o, v.Version, w.policy.Version.Field...)
	}
	SetRevision(o, w.policy, w.item.Facts.Legacy, v)
}

// SetRevision puts the revision of v into a write: as a label of the selector if v has a pin, and else as a ref.
func SetRevision(o *cluster.Object, pol *policy.Policy, legacy bool, v v1alpha1.Values) {
	switch {
	case v.Pin != "":
		cluster.Set(o, v.Pin, cluster.MachineryPath(legacy, "compositionRevisionSelector", "matchLabels", pol.Revision.PinLabel)...)
	case v.Revision != "":
		cluster.Set(o, v.Revision, cluster.MachineryPath(legacy, "compositionRevisionRef", "name")...)
	}
}

// written starts a write to the object that the item's run changes.
func written(pol *policy.Policy, item *plan.Item) *cluster.Object {
	if h, run := item.Facts.Holder, item.Status.Run; h != nil && run != nil && run.To.Version != "" {
		return cluster.Update(pol.Version.Holder.Type, h.Namespace, h.Name, h.UID, h.ResourceVersion)
	}
	return cluster.Update(pol.Spec.Instances.TypeRef, item.Namespace, item.Name, item.UID, item.ResourceVersion)
}

// Write queues a stamped write to an instance, for the caller to fill in. Its
// guards make it fail if anything that the gates read has changed since.
func Write(pol *policy.Policy, item *plan.Item, direction plan.Direction) *cluster.Object {
	o := written(pol, item)
	o.SetAnnotations(map[string]string{v1alpha1.AnnotationLastWrite: plan.StampOf(item.Status.Run, direction)})
	item.Writes = append(item.Writes, o)
	return o
}

// Rejection is the API server's reason for refusing writes to an instance, if it does.
func Rejection(p *plan.Plan, pol *policy.Policy, item *plan.Item) string {
	// A write that fails for passing reasons is tried until the phase's deadline.
	o := written(pol, item)
	if failedWrite, rejected := p.Ledger.Rejection(ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName()), p.Now); rejected && failedWrite.Refused {
		return failedWrite.Message
	}
	return ""
}
