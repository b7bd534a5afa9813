package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
	// Next is the safest step, in words.
	Next string
	// First is what must be cleared before any way out is open.
	First []string
	// Notes say which ways are closed, and what would open them.
	Notes []string
	// Offers begin with those that clear the way for the others.
	Offers []advice.Offer
}

// Message is for the record and its Events. It has what happened and the next step, and leaves the rest to explain.
// Where that is too long it is the cause that is shortened, which the record's failure has whole.
func (r Recovery) Message(pol *policy.Policy, item *plan.Item) string {
	steps := text.Sentences(append([]string{r.Next}, r.First...)...)
	room := text.MaxMessage - utf8.RuneCountInString(advice.ForTenant(pol, item, steps, r.Offers)) - len("…. ")
	return advice.ForTenant(pol, item, text.Sentences(text.Clip(r.Cause, max(room, text.MaxQuoted)), steps), r.Offers)
}

// Details are all but the offers, for explain.
func (r Recovery) Details() string {
	return text.Sentences(slices.Concat([]string{r.Cause, r.Next}, r.First, r.Notes)...)
}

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
		r.Next = advice.Team + " must mend the cause before it tries another restore"
		r.restore("try the restore of backup %s again", r.failed.RestoredFrom)
		if item.Status.Failure.RunningValue == nil {
			r.forward()
		}
		r.restore("go back to the data from before the restore, in backup %s", r.failed.Safety)
	case plan.IsUpkeep(r.failed.New):
		r.afterUpkeep()
	case plan.KindOf(r.failed.Kind).Writes:
		r.afterChange()
	}
	r.clearTheWay()
	switch {
	case item.Inconclusive():
		r.whileInconclusive()
	case r.onlyHookIsLeft():
		way := afterHookFailure(pol, item)
		r.Next, r.Offers = way.Next, append(r.Offers, way.Offers...)
	case r.wellAgainUnverified():
		r.Next = "the instance looks healthy again, so " + advice.Team + " can check it and clear this failure"
		r.Offers = append(r.Offers, advice.Offer{Purpose: "clear this failure, as it looks healthy again", Command: advice.Retry(pol, item)})
	}
	r.Next = cmp.Or(r.Next, advice.Team+" must repair the instance")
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
	unread := change != nil && change.Inconclusive || r.item.FailedInUpkeep() || r.failed != nil && plan.Is(r.failed.Kind, plan.Foreign)
	return failure.Reason == v1alpha1.ReasonVerificationFailed && !failure.Recoverable && unread && len(r.item.Facts.Health) == 0
}

func (r *recoverer) whileInconclusive() {
	until := "someone clears it, whatever is added to the policy"
	if r.item.Status.Failure.Recoverable {
		until = "its checks pass"
	}
	r.Next = "the instance may be healthy, so " + advice.Team + " must check it before anything is undone"
	if r.item.ReleaseInconclusive() {
		if r.item.Status.Failure.AwaitsArrival && !r.policy.CanShowArrival() {
			r.Notes = append(r.Notes, policy.ArrivalCure)
		}
		r.Notes = append(r.Notes, "it may keep a slot of spec.rollout.maxConcurrent from upgrades to the same target until "+until)
	}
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

// afterUpkeep has no rollback on request, because the values are the tenant's. It is the tenant who asks for others.
func (r *recoverer) afterUpkeep() {
	r.unstick()
	if order, pending := r.policy.NextSettings(r.item, time.Time{}); pending {
		order.Skip = slices.DeleteFunc(r.gatesOfDownService(), func(name v1alpha1.Gate) bool { return plan.Gates[plan.RankOf(name)].OfRelease })
		r.offer(order, "apply "+plan.Describe(order.To)+" now", advice.Hurry(r.policy, r.item, plan.Settings, order.Skip))
	} else if r.failed.New.Task == "" && r.item.Has(r.failed.New) {
		r.Next = "set values that work, which " + advice.Team + " can then apply at once"
	}
	r.restore("restore backup %s", r.failed.Backup)
}

// gatesOfDownService are those to skip for a service that is down. Only its hooks, and its tenant's word, still count.
func (r *recoverer) gatesOfDownService() (skip []v1alpha1.Gate) {
	pol := r.policy
	for _, gate := range plan.Gates {
		used := gate.Used(&pol.Spec, r.item) || gate.Name == v1alpha1.GateBackup && pol.LacksBackupFor(r.failed.Old, r.failed.New)
		if gate.Skippable && used && gate.Name != v1alpha1.GateHooks && gate.Name != v1alpha1.GateTenantSuspension {
			skip = append(skip, gate.Name)
		}
	}
	return skip
}

func (r *recoverer) rollBack() {
	if strings.Contains(r.Cause, alreadyDown) {
		return // The old values are known not to work.
	}
	if offer, ok := advice.Rollback(r.policy, r.item, r.failed.Old, r.failed.New); ok {
		if strings.Contains(r.Cause, hookMayHaveChangedData) {
			offer.Purpose += ", only if that can read the data that the hook has left"
		}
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
		r.Next = advice.Team + " should first look for a pod that is stuck on " + broken + ", and delete it"
		if !r.policy.HasHooks(policy.Rollback) {
			r.Notes = append(r.Notes, "a hook with when: Rollback can delete such a pod the next time")
		}
	} else if command := advice.DeletePods(*stuck); command != "" {
		offer := advice.Offer{Purpose: "replace the pod that is not ready and may be stuck on " + broken, Command: command}
		r.Next, r.Offers = advice.Team+" should first "+offer.Purpose, append(r.Offers, offer)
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
	if inPlace && r.failed.Kind != v1alpha1.RunRestore {
		purpose += ", and lose all that was written since that backup"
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
	skip := append(r.gatesOfDownService(), v1alpha1.GateHalt)
	r.offer(plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.ByRequest, Skip: skip},
		"go forward to "+plan.Describe(to)+" again and keep the present data", advice.Hotfix(pol, r.item, to, skip))
}

// offer makes the first way out the next step.
func (r *recoverer) offer(order plan.Order, purpose, command string) {
	r.Offers = append(r.Offers, advice.Offer{Purpose: purpose, Command: command})
	r.Next = cmp.Or(r.Next, advice.Team+" can mend the cause, or "+purpose)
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
	var purposes []string
	for _, hold := range r.obstacles {
		offer, byCommand := advice.Unsuspend(r.policy, r.item, hold)
		switch {
		case byCommand:
			purposes = append(purposes, offer.Purpose)
			offer.Purpose = "first " + offer.Purpose
			first = append(first, offer)
		case hold.Gate == v1alpha1.GateCalendar:
			r.First = append(r.First, hold.Message) // It says that rollbacks and restores still start.
		case hold.Is(v1alpha1.ReasonSuspendedByRule):
			r.First = append(r.First, fmt.Sprintf(
				"someone must first make the suspendWhen rule %s of policy %s false for this instance, or take it out of the policy",
				text.Quote(hold.Message), r.policy.Name))
		default:
			r.First = append(r.First, "no command can change the instance until this is mended: "+text.Clip(hold.Message, text.MaxQuoted))
		}
	}
	if len(purposes) > 0 {
		r.First = append(r.First, "before any command can change the instance, someone must "+strings.Join(purposes, ", and "))
	}
	r.Offers = append(first, r.Offers...)
}
