package rollout

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Log adds what a person has just done to the audit trail of a fleet.
func Log(spec *v1alpha1.FleetSpec, action v1alpha1.Action) {
	spec.Actions = Replace(spec.Actions, action, func(v1alpha1.Action) bool { return false })
}

// Actions lists all that a policy and its fleet know of people's decisions. It needs no valid policy.
func Actions(pol v1alpha1.PolicySpec, spec v1alpha1.FleetSpec, requests []v1alpha1.Request) []v1alpha1.Action {
	zone, err := schedule.LoadZone(pol.Schedule.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	all := slices.Concat(spec.Actions, decisions(pol.Rollout.Decisions, v1alpha1.SourceGit, zone))
	for i := range spec.Actions {
		all[i].Source = "" // Anyone could write one there, and it would pass for a name.
	}
	// These are in the log already, unless they were written by hand or it has dropped them.
	unlogged := decisions(spec.Decisions, "", zone)
	for _, r := range spec.Retry {
		unlogged = append(unlogged, v1alpha1.Action{Action: v1alpha1.ActionRetry, Signature: r.Signature, At: r.At, Target: r.Target, Instance: r.Instance})
	}
	for _, action := range unlogged {
		if !slices.ContainsFunc(spec.Actions, func(logged v1alpha1.Action) bool { return SameAction(logged, action) }) {
			all = append(all, action)
		}
	}
	for _, request := range requests {
		all = append(all, requestAction(request))
	}
	return all
}

// SameAction ignores the zone in which a time is held.
func SameAction(a, b v1alpha1.Action) bool {
	sameTime := a.At.Equal(&b.At)
	a.At = b.At
	return sameTime && a == b
}

func decisions(d v1alpha1.Decisions, source string, zone *time.Location) (all []v1alpha1.Action) {
	for _, a := range d.Approve {
		all = append(all, approvalAction(a, source, zone))
	}
	for _, h := range d.Halt {
		all = append(all, v1alpha1.Action{Action: v1alpha1.ActionHalt, Signature: v1alpha1.Signature{By: h.By, Reason: h.Reason}, At: instant(h.At, zone), Source: source, Target: h.Target})
	}
	for _, r := range d.Resume {
		all = append(all, v1alpha1.Action{Action: v1alpha1.ActionResume, Signature: r.Signature, At: instant(r.At, zone), Source: source, Target: r.Target})
	}
	return all
}

func approvalAction(a v1alpha1.Approval, source string, zone *time.Location) v1alpha1.Action {
	return v1alpha1.Action{Action: v1alpha1.ActionApprove, Signature: a.Signature, At: instant(a.At, zone), Source: source, Target: a.Target, Wave: a.Wave}
}

func requestAction(r v1alpha1.Request) v1alpha1.Action {
	action := v1alpha1.Action{Action: v1alpha1.ActionRequest, Signature: v1alpha1.Signature{By: text.Clip(r.By, text.MaxMessage), Reason: r.Reason}, At: r.StoredAt, Request: r.Name}
	if r.By == "" {
		action.Source = v1alpha1.SourceManifest
	}
	return action
}

// instant is zero for a time that is missing or cannot be read. That holds nothing up.
func instant(typed string, zone *time.Location) metav1.Time {
	at, err := schedule.ParseInstant(typed, zone)
	if err != nil {
		return metav1.Time{}
	}
	return metav1.NewTime(at.UTC())
}

// actionsFor finds what people did to let an order start: its request, its approval, and the last resume and retry since it has waited.
func (d *Decider) actionsFor(item *plan.Item, order plan.Order) (actions []v1alpha1.Action) {
	for _, request := range d.requests {
		if request.By() == order.By {
			actions = append(actions, requestAction(*request.Stored))
		}
	}
	if order.Kind != v1alpha1.RunUpgrade {
		return actions
	}
	targets, wave := plan.Targets(order.To), d.policy.WaveNamed(item.Status.Wave)
	for _, name := range targets {
		if approval := d.approvalOf(wave.Name, name); approval != nil && d.needsApproval(item, wave, name) && !slices.Contains(order.Skip, v1alpha1.GateWaves) {
			actions = append(actions, *approval)
		}
	}
	waitsSince := cmp.Or(item.Status.BehindSince, d.plan.Time())
	all := Actions(d.policy.Spec, d.plan.Fleet.Spec, nil)
	slices.SortStableFunc(all, func(a, b v1alpha1.Action) int { return b.At.Compare(a.At.Time) })
	for _, kind := range []v1alpha1.ActionKind{v1alpha1.ActionResume, v1alpha1.ActionRetry} {
		if at := slices.IndexFunc(all, func(a v1alpha1.Action) bool {
			named := slices.ContainsFunc(targets, func(name string) bool { return d.Halts.Matches(a.Target, name) })
			// A retry of every instance concerns only those that have had a run to fail.
			mine := kind == v1alpha1.ActionResume || a.Instance == item.Key() || a.Instance == "" && item.Record.LastSlot != ""
			return a.Action == kind && mine && !a.At.After(d.plan.Now) && (named || a.Target == "" && !a.At.Before(waitsSince))
		}); at >= 0 {
			actions = append(actions, all[at])
		}
	}
	return actions
}
