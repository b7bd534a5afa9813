package view

import (
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// unblock is the command that ends a hold. It is empty where the message has the cure, or there is only waiting.
func (e explainer) unblock(hold plan.Hold) string {
	name := e.policy.Name
	if offer, ok := advice.Unsuspend(e.policy, e.item, hold); ok {
		return offer.Command
	}
	if failure := e.item.Status.Failure; failure != nil {
		// Only the offers help a failed instance, unless it looks healthy and waits for a person's word.
		if hold.Reason == v1alpha1.ReasonUnhealthy && !failure.Recoverable && failure.RunningValue == nil && health.Is(plan.Healthy, e.item, health.Recovery) {
			return advice.Retry(e.policy, e.item)
		}
		return ""
	}
	if hold.Gate == v1alpha1.GateHalt && e.lacksRevision() {
		return "" // Lifting it would mend nothing, and let in a target that has failed.
	}
	switch hold.Reason {
	case v1alpha1.ReasonInvalidRevision:
		if composition := e.item.Facts.Composition; composition != "" {
			return advice.Kubectl("get", "compositionrevisions", "-l", cluster.LabelComposition+"="+composition) +
				"  # restore the missing one, or pin the instance to one of these, in Git too"
		}
	case v1alpha1.ReasonInvalidWindow:
		if e.policy.FromInstance == nil {
			return advice.Unannotate(e.policy, e.item, v1alpha1.AnnotationWindow)
		}
	case v1alpha1.ReasonRequestRefused, v1alpha1.ReasonScheduled:
		return advice.Withdraw(e.policy, e.item).Command
	case v1alpha1.ReasonApprovalNeeded:
		for _, to := range plan.Targets(e.order.To) {
			if wave := assess.New(e.plan, e.policy).Waves.WaveToApprove(e.item, to); wave != "" {
				return advice.Plugin("rollout", "approve", name, to, "--wave", wave)
			}
		}
	case v1alpha1.ReasonRolloutHalted, v1alpha1.ReasonStateLost:
		switch {
		case e.halt == nil:
			return advice.Retry(e.policy, e.item) // It is the instance's record that was lost.
		case e.halt.Promoted:
			return advice.Kubectl("get", "maintenancepolicy", name, "-o", "yaml") + "  # " + e.halt.HowToLift()
		case e.halt.InGit:
			return advice.Kubectl("edit", "maintenancepolicy", name) +
				"  # take the entry out of halt, exported.halt or promoted.halt in spec.rollout, in Git too"
		case e.halt.Target == "":
			return advice.Plugin("rollout", "resume", name)
		}
		return advice.Plugin("rollout", "resume", name, e.halt.Target)
	case v1alpha1.ReasonRolledBack, v1alpha1.ReasonReverted, v1alpha1.ReasonVerificationFailed, v1alpha1.ReasonBackupFailed, v1alpha1.ReasonWriteRejected,
		v1alpha1.ReasonHookFailed, v1alpha1.ReasonRehearsalFailed:
		return advice.Retry(e.policy, e.item)
	case v1alpha1.ReasonTaskFailed:
		return advice.Retry(e.policy, e.item)
	case v1alpha1.ReasonUnhealthy:
		if hold.Gate == v1alpha1.GateWindow {
			return advice.Retry(e.policy, e.item)
		}
	case v1alpha1.ReasonWindowClosed, v1alpha1.ReasonFrozen, v1alpha1.ReasonNoticePeriod, v1alpha1.ReasonEarlierWave, v1alpha1.ReasonTooYoung,
		v1alpha1.ReasonResting:
		// Skipping one of these is no step to suggest.
		unsafe := slices.ContainsFunc(e.holds, func(h plan.Hold) bool {
			// A suspension has a command of its own, which comes first.
			stuck := h.Stuck() && !h.Suspends() && slices.Contains(plan.SkippableGates(), h.Gate) && !slices.Contains(hurried, h.Gate)
			return stuck || h.Is(v1alpha1.ReasonGroupBusy, v1alpha1.ReasonEarlierInGroup, v1alpha1.ReasonApprovalNeeded)
		})
		if !e.policy.Observe && !unsafe && !e.lacksRevision() && e.plan.CalendarFault == nil {
			return e.hotfix(hold)
		}
	default:
	}
	return ""
}

func (e explainer) lacksRevision() bool {
	return slices.ContainsFunc(e.holds, func(h plan.Hold) bool { return h.Is(v1alpha1.ReasonInvalidRevision) })
}

// stopped tells whether a target is blocked on the instance, or halted for all.
func (e explainer) stopped(name string) bool {
	_, blocked := e.item.Blocked(name)
	return blocked || assess.New(e.plan, e.policy).Halts.Of(name) != nil
}

// hurried are the gates that only time would open.
var hurried = []v1alpha1.Gate{v1alpha1.GateWaves, v1alpha1.GateNotice, v1alpha1.GateFreeze, v1alpha1.GateRest, v1alpha1.GateWindow}

// hotfix skips those gates, and the ones that the order skips already. It hurries no target that is stopped.
func (e explainer) hotfix(hold plan.Hold) string {
	to, skip := e.order.To, slices.Clone(e.order.Skip)
	if hold.Reason == v1alpha1.ReasonTooYoung {
		to, skip = hold.Target, append(skip, v1alpha1.GateMinimumAge)
	}
	if !slices.Contains(skip, v1alpha1.GateHalt) && slices.ContainsFunc(plan.Targets(to), e.stopped) {
		return ""
	}
	if plan.IsUpkeep(to) {
		for _, gate := range []v1alpha1.Gate{v1alpha1.GateFreeze, v1alpha1.GateRest} {
			if slices.ContainsFunc(e.holds, func(h plan.Hold) bool { return h.Gate == gate }) {
				skip = append(skip, gate)
			}
		}
		if e.stopped(string(plan.GoalOf(to))) {
			return ""
		}
		return advice.Hurry(e.policy, e.item, plan.GoalOf(to), skip)
	}
	for _, asked := range request.Of(e.plan, e.policy) {
		// An unchanged hotfix renders anew, and names only what its request has named. So it skips no backup that has come to be needed.
		if asked.Unchanged && asked.By() == e.order.By {
			return advice.Hotfix(e.policy, e.item, to, append(slices.Clone(asked.Skip), hold.Gate)) + " --unchanged"
		}
	}
	for _, row := range plan.Gates {
		if !slices.Contains(hurried, row.Name) {
			continue
		}
		// What is too young has not been put before the other gates yet.
		if hold.Reason == v1alpha1.ReasonTooYoung && row.Used(&e.policy.Spec, e.item) ||
			slices.ContainsFunc(e.holds, func(h plan.Hold) bool { return h.Gate == row.Name }) {
			skip = append(skip, row.Name)
		}
	}
	if !slices.Contains(skip, v1alpha1.GateRest) && e.wouldRest(to, skip) {
		skip = append(skip, v1alpha1.GateRest)
	}
	unapproved := func(name string) bool { return assess.New(e.plan, e.policy).Waves.AwaitsApproval(e.item, name) }
	if slices.Contains(skip, v1alpha1.GateWaves) && !e.order.Skips(v1alpha1.GateWaves) && slices.ContainsFunc(plan.Targets(to), unapproved) {
		return "" // Skipping the waves would skip that approval too.
	}
	return advice.Hotfix(e.policy, e.item, to, skip)
}

// wouldRest is true where the rest would hold a hotfix, even if it lets a security fix or a tenant's request for the same target pass.
func (e explainer) wouldRest(to v1alpha1.Values, skip []v1alpha1.Gate) bool {
	order := plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.ByRequest, To: to, Skip: skip}
	return assess.New(e.plan, e.policy).Assess(e.item, order).Find(func(h *plan.Hold) bool { return h.Gate == v1alpha1.GateRest }) != nil
}

func (e explainer) waysOut() run.Recovery {
	return run.WaysOut(e.policy, target.NewCatalog(e.plan, e.policy), e.item)
}

// message is the record's, with what only the platform team is told, and without the offer to run explain.
func (e explainer) message() string {
	s, shown := e.item.Status, e.item.ShownHold
	if s.Phase == v1alpha1.PhaseFailed && s.Run == nil && s.Failure != nil {
		return e.waysOut().Details()
	}
	message := advice.WithoutExplain(s.Message)
	if shown != nil && shown.ForOperator != "" && s.Run == nil {
		return strings.Replace(message, shown.Message, shown.ForOperator, 1)
	}
	return message
}

// offers are the choices for an instance that has failed, or whose target or calendar has.
func (e explainer) offers() []advice.Offer {
	switch {
	case e.item.Record.Reason == v1alpha1.ReasonPipelineIncomplete:
		// The dry tick has a whole pipeline, so it cannot find the fault.
		return []advice.Offer{advice.Doctor(e.policy.Name, "see what the policy's Operations lack")}
	case e.item.Status.Run != nil:
	case e.item.Status.Failure != nil:
		return e.waysOut().Offers
	case e.halt != nil && !e.lacksRevision() && slices.ContainsFunc(e.holds, func(h plan.Hold) bool { return h.Reason == e.halt.Reason }):
		return e.halt.Offers
	case slices.ContainsFunc(e.holds, func(h plan.Hold) bool { return h.Gate == v1alpha1.GateCalendar }):
		return []advice.Offer{advice.Doctor(e.policy.Name, "see what must be mended")}
	}
	return nil
}
