package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Recovery is the ways out of the phase Failed.
type Recovery struct {
	Cause string
	// Notes say which ways are closed, and what must be cleared first by hand.
	Notes []string
	// Offers begin with those that clear the way for the others.
	Offers []advice.Offer
}

// Message is all of it on one line. Where that is too long it is the cause that is shortened, which the record's failure has whole.
func (r Recovery) Message() string { return advice.MessageWithNotes(r.Cause, r.Notes, r.Offers) }

type recoverer struct {
	Recovery
	policy  *policy.Policy
	catalog *target.Catalog
	item    *plan.Item
	failed  *plan.FailedRun
	// obstacles are the holds that would keep an offered command from running.
	obstacles []plan.Hold
}

// WaysOut works out what can be done now for an instance that has failed.
func WaysOut(pol *policy.Policy, catalog *target.Catalog, item *plan.Item) Recovery {
	if item.HookFailed() {
		return afterHookFailure(pol, item)
	}
	r := &recoverer{policy: pol, catalog: catalog, item: item, failed: item.Record.Failed}
	r.Cause = item.Status.Failure.Cause
	switch {
	case r.failed == nil:
	case r.failed.Kind == v1alpha1.RunRestore:
		r.restore("try the restore of backup %s again", r.failed.RestoredFrom)
		if item.Status.Failure.RunningValue == nil {
			r.forward()
		}
		r.restore("go back to the data from before the restore, in backup %s", r.failed.Safety)
	case plan.KindOf(r.failed.Kind).Writes:
		r.afterChange()
	}
	r.clearTheWay()
	switch {
	case item.Inconclusive():
		r.whileInconclusive()
	case r.onlyHookIsLeft():
		way := afterHookFailure(pol, item)
		r.Notes, r.Offers = append(r.Notes, way.Notes...), append(r.Offers, way.Offers...)
	case r.wellAgainUnverified():
		r.Offers = append(r.Offers, advice.Offer{Purpose: "clear this failure, as it looks healthy again", Command: advice.Retry(pol, item)})
	}
	return r.Recovery
}

// onlyHookIsLeft is true of an instance that looks well again, but whose failure does not clear itself, because a hook has failed too.
func (r *recoverer) onlyHookIsLeft() bool {
	failure := r.item.Status.Failure
	return strings.Contains(failure.Cause, hookHasFailed) && !failure.Recoverable &&
		failure.Reason != v1alpha1.ReasonRestoreFailed && r.lacksOnlyMetrics()
}

func (r *recoverer) lacksOnlyMetrics() bool {
	objects := func(s plan.Signal) bool { return s.Source != plan.FromMetric || s.Verdict == plan.Unhealthy }
	return !slices.ContainsFunc(r.item.Facts.Health, objects)
}

// wellAgainUnverified is true of an instance that fell ill after an inconclusive run or someone else's change, and looks well.
// Its failure does not clear itself, because only a run has the smoke test.
func (r *recoverer) wellAgainUnverified() bool {
	failure, change := r.item.Status.Failure, r.item.Record.Change
	unread := change != nil && change.Inconclusive || r.failed != nil && plan.Is(r.failed.Kind, plan.Foreign)
	return failure.Reason == v1alpha1.ReasonVerificationFailed && !failure.Recoverable && unread && len(r.item.Facts.Health) == 0
}

func (r *recoverer) whileInconclusive() {
	until := "someone clears it, whatever is added to the policy"
	if r.item.Status.Failure.Recoverable {
		until = "its checks pass"
	}
	r.Notes = append(r.Notes, "it may keep a slot of spec.rollout.maxConcurrent from upgrades to the same target until "+until)
	if r.lacksOnlyMetrics() {
		r.Offers = append(r.Offers, advice.Offer{Purpose: "accept it without that evidence", Command: advice.Retry(r.policy, r.item)})
	}
}

func (r *recoverer) afterChange() {
	if !r.policy.Names(r.failed.Field) {
		r.Notes = append(r.Notes, fmt.Sprintf("the policy no longer maintains %s, so no command changes that field; it had %s before the upgrade",
			r.failed.Field.Path, r.failed.Old.Version))
		r.restore("restore backup %s", r.failed.Backup)
		return
	}
	r.unstick()
	if r.item.Has(r.failed.New) && (r.item.Status.Failure.Reason == v1alpha1.ReasonVerificationFailed || r.item.Inconclusive()) {
		r.rollBack()
	}
	if r.failed.Backup == nil && r.failed.RecordLost {
		r.Notes = append(r.Notes, "the record was lost, and no backup of this run was found")
	} else if r.failed.Backup == nil {
		r.Notes = append(r.Notes, "no backup was taken")
	}
	r.restore("restore backup %s", r.failed.Backup)
	r.forward()
}

func (r *recoverer) rollBack() {
	if offer, ok := advice.Rollback(r.policy, r.item, r.failed.Old, r.failed.New); ok {
		r.offer(plan.Order{Kind: v1alpha1.RunRollback}, offer.Purpose, offer.Command)
	} else if r.policy.ChangesLine(r.failed.Old, r.failed.New) {
		r.Notes = append(r.Notes, "a rollback to "+r.failed.Old.Version+" needs --confirm")
	}
}

// unstick comes before the other ways out of a failed rollback, because it loses no data.
// Many controllers wait for a pod to be ready before they replace it, which one on a broken version never is.
func (r *recoverer) unstick() {
	if r.item.Status.Failure.Reason != v1alpha1.ReasonRollbackFailed || r.failed.Old == (v1alpha1.Values{}) || !r.item.Has(r.failed.Old) {
		return
	}
	stuck, broken := r.item.Facts.Stuck, plan.Describe(r.failed.New)
	if stuck == nil {
		note := "first look for a pod that is stuck on " + broken + ", and delete it"
		if !r.policy.HasHooks(policy.Rollback) {
			note += ", as a hook with when: Rollback can"
		}
		r.Notes = append(r.Notes, note)
	} else if command := advice.DeletePods(*stuck); command != "" {
		r.Offers = append(r.Offers, advice.Offer{Purpose: "replace the pod that is not ready and may be stuck on " + broken, Command: command})
	}
}

func (r *recoverer) restore(purpose string, b *v1alpha1.Backup) {
	if b == nil {
		return
	}
	name, closed := names.Key(b.Namespace, b.Name), r.policy.CannotRestore()
	inPlace := closed == "" && r.policy.Backup.K8up != nil
	if inPlace && len(backup.Volumes(*b)) == 0 {
		closed = "it holds only dumps, which K8up cannot load into a service"
	}
	if closed != "" {
		r.Notes = append(r.Notes, fmt.Sprintf("backup %s was taken, but no command can restore it: %s", name, closed))
		return
	}
	purpose = fmt.Sprintf(purpose, name)
	if r.item.VersionMismatch(b) != "" {
		purpose += " (taken on " + b.Version + ")"
	}
	words := []string{"restore", r.policy.Name, r.item.Key(), "--backup", b.Name}
	if inPlace {
		words = append(words, "--confirm", r.item.Name)
	} else {
		purpose += " into a new " + r.policy.Backup.Custom.Restore.Type.Kind
	}
	if inPlace && r.failed.NoSafetyBackup {
		purpose, words = purpose+" without the safety backup, which failed", append(words, "--skip", string(v1alpha1.GateBackup))
	}
	r.offer(plan.Order{Kind: v1alpha1.RunRestore}, purpose, advice.Plugin(words...))
}

// forward offers the values that a failed rollback left, for data that only they can read.
func (r *recoverer) forward() {
	to := r.failed.New
	if to == (v1alpha1.Values{}) || r.failed.Old == (v1alpha1.Values{}) || !r.item.Has(r.failed.Old) {
		return
	}
	if to.Version != "" {
		to = v1alpha1.Values{Version: to.Version} // A hotfix moves one field, and it is the version that reads the data.
	}
	pol := r.policy
	if why := r.catalog.Refuses(r.item, to, target.Terms{AnyAge: true, Uncapped: true}); why != "" {
		r.Notes = append(r.Notes, fmt.Sprintf("it cannot go forward to %s again: %s", plan.Describe(to), why))
		return
	}
	// A service that is down passes no gate, and cannot be backed up. Only its hooks, and its tenant's word, still count.
	skip := []v1alpha1.Gate{v1alpha1.GateHalt}
	for _, gate := range plan.Gates {
		used := gate.Used(&pol.Spec) || gate.Name == v1alpha1.GateBackup && pol.LacksBackupFor(r.failed.Old, to)
		if gate.Skippable && used && gate.Name != v1alpha1.GateHooks && gate.Name != v1alpha1.GateTenantSuspension {
			skip = append(skip, gate.Name)
		}
	}
	r.offer(plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.ByRequest, Skip: skip},
		"go forward to "+plan.Describe(to)+" again and keep the present data", advice.Hotfix(pol, r.item, to, skip))
}

func (r *recoverer) offer(order plan.Order, purpose, command string) {
	r.Offers = append(r.Offers, advice.Offer{Purpose: purpose, Command: command})
	for _, hold := range r.item.Holds {
		if r.item.Applies(order, hold) && !hold.EndsWithRun && !slices.Contains(r.obstacles, hold) {
			r.obstacles = append(r.obstacles, hold)
		}
	}
}

// clearTheWay puts first what must happen before any offered command can run.
func (r *recoverer) clearTheWay() {
	if r.policy.Observe && len(r.Offers) > 0 {
		r.obstacles = append(r.obstacles, plan.Hold{Reason: v1alpha1.ReasonObserving})
	}
	// Even where nothing is offered, the reader must know that no command of this policy reaches the instance.
	if hold := r.item.FirstHold(func(h plan.Hold) bool { return h.Is(v1alpha1.ReasonNotSelected) }); hold != nil && !slices.Contains(r.obstacles, *hold) {
		r.obstacles = append(r.obstacles, *hold)
	}
	var first []advice.Offer
	for _, hold := range r.obstacles {
		offer, byCommand := advice.Unsuspend(r.policy, r.item, hold)
		switch {
		case byCommand:
			offer.Purpose = "first " + offer.Purpose
			first = append(first, offer)
		case hold.Is(v1alpha1.ReasonSuspendedByRule):
			r.Notes = append(r.Notes, fmt.Sprintf("first make the suspendWhen rule %s of policy %s false for this instance, or take it out of the policy",
				text.Quote(hold.Message), r.policy.Name))
		default:
			r.Notes = append(r.Notes, "first mend this: "+text.Clip(hold.Message, text.MaxQuoted))
		}
	}
	r.Offers = append(first, r.Offers...)
}
