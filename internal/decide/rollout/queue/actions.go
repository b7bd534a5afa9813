package queue

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// actionsFor finds what people did to let an order start: its request, its approval, and the last resume and retry since it has waited.
func (q *queue) actionsFor(item *plan.Item, order plan.Order) (actions []v1alpha1.Action) {
	for _, request := range q.Requests {
		if request.By() == order.By {
			actions = append(actions, audit.OfRequest(*request.Stored))
		}
	}
	if !plan.Is(order.Kind, plan.Planned) {
		return actions
	}
	targets, wave := plan.Targets(order.To), q.Policy.WaveNamed(item.Status.Wave)
	for _, name := range targets {
		if approval := q.Waves.ApprovalOf(wave.Name, name); approval != nil && q.Waves.NeedsApproval(item, wave, name) &&
			!order.Skips(v1alpha1.GateWaves) {
			actions = append(actions, *approval)
		}
	}
	waitsSince := cmp.Or(item.Status.BehindSince, q.Plan.Time())
	if !order.Since.IsZero() {
		waitsSince = &metav1.Time{Time: order.Since}
	}
	all := audit.Actions(q.Policy.Spec, q.Plan.Fleet.Spec, nil)
	slices.SortStableFunc(all, func(a, b v1alpha1.Action) int { return b.At.Compare(a.At.Time) })
	for _, kind := range []v1alpha1.ActionKind{v1alpha1.ActionResume, v1alpha1.ActionRetry} {
		if at := slices.IndexFunc(all, func(a v1alpha1.Action) bool {
			named := slices.ContainsFunc(targets, func(name string) bool { return q.Halts.Matches(a.Target, name) })
			// A retry of every instance concerns only those that have had a run to fail.
			mine := kind == v1alpha1.ActionResume || a.Instance == item.Key() || a.Instance == "" && item.Record.LastSlot != ""
			return a.Action == kind && mine && !a.At.After(q.Plan.Now) && (named || a.Target == "" && !a.At.Before(waitsSince))
		}); at >= 0 {
			actions = append(actions, all[at])
		}
	}
	return actions
}

// hiddenReason stands on a run in place of a person's words.
const hiddenReason = "(only the fleet has the reason)"

// reasonsNameOthers tells whether a reason that people gave for an order names another tenant.
// The slot carries the answer, because the watch that may start the run sees no other instance.
func (q *queue) reasonsNameOthers(item *plan.Item, order plan.Order) bool {
	words := map[string]bool{}
	for _, action := range q.actionsFor(item, order) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(action.Reason),
			func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			words[strings.Trim(word, "-")] = true
		}
	}
	return len(words) > 0 && slices.ContainsFunc(q.Plan.Items, func(other *plan.Item) bool {
		// A dot ends a word, and a cluster-scoped name may have one.
		tenant, _, _ := strings.Cut(cmp.Or(other.Namespace, other.Name), ".")
		return words[tenant] && !item.SameTenant(other)
	})
}

// hideReasons leaves who decided what, and when.
func hideReasons(order *plan.Order) {
	for i, action := range order.Actions {
		if action.Reason == "" {
			continue
		}
		order.Actions[i].Reason = hiddenReason
		if action.Request != "" {
			order.Justification = hiddenReason
		}
	}
}
