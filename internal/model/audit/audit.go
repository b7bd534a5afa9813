// Package audit keeps and lists what people have decided about a fleet.
package audit

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// MaxDecisions is the schema's limit on each list in a fleet's spec.
const MaxDecisions = 200

const (
	// maxListBytes is reached only with long names and reasons. Halts have no such limit, because none may be dropped for room.
	maxListBytes = 96 << 10
	// maxActionBytes is more than the schema lets the name and the reason of one action take.
	maxActionBytes = 12 << 10
)

// IsFull is true of a log that may have dropped its oldest actions.
func IsFull(log []v1alpha1.Action) bool {
	return len(log) >= MaxDecisions || size.Of(log) > maxListBytes-maxActionBytes
}

// Replace puts entry into a list of a fleet's spec in place of those that it repeats, and drops the oldest past the limit.
func Replace[T any](entries []T, entry T, repeats func(T) bool) []T {
	entries = append(slices.DeleteFunc(entries, repeats), entry)
	return entries[max(0, len(entries)-MaxDecisions):]
}

// Log adds what a person has just done to the audit trail of a fleet.
func Log(spec *v1alpha1.FleetSpec, action v1alpha1.Action) {
	spec.Actions = Replace(spec.Actions, action, func(v1alpha1.Action) bool { return false })
	spec.Actions, spec.Approve = size.Last(spec.Actions, maxListBytes), size.Last(spec.Approve, maxListBytes)
	spec.Resume, spec.Retry = size.Last(spec.Resume, maxListBytes), size.Last(spec.Retry, maxListBytes)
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
		all = append(all, OfRequest(request))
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
		all = append(all, OfApproval(a, source, zone))
	}
	for _, h := range d.Halt {
		all = append(all, v1alpha1.Action{Action: v1alpha1.ActionHalt, Signature: v1alpha1.Signature{By: h.By, Reason: h.Reason}, At: instant(h.At, zone), Source: source, Target: h.Target})
	}
	for _, r := range d.Resume {
		all = append(all, v1alpha1.Action{Action: v1alpha1.ActionResume, Signature: r.Signature, At: instant(r.At, zone), Source: source, Target: r.Target})
	}
	return all
}

// OfApproval is an approval as an action.
func OfApproval(a v1alpha1.Approval, source string, zone *time.Location) v1alpha1.Action {
	return v1alpha1.Action{Action: v1alpha1.ActionApprove, Signature: a.Signature, At: instant(a.At, zone), Source: source, Target: a.Target, Wave: a.Wave}
}

// OfRequest is a request as an action.
func OfRequest(r v1alpha1.Request) v1alpha1.Action {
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
