package rollout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// hiddenReason stands on a run in place of a person's words.
const hiddenReason = "(only the fleet has the reason)"

// sameTenant is true of two instances in one namespace. Each cluster-scoped instance is a tenant of its own.
func sameTenant(a, b *plan.Item) bool {
	return a == b || a.Namespace != "" && a.Namespace == b.Namespace
}

// reasonsNameOthers tells whether a reason that people gave for an order names another tenant.
// The slot carries the answer, because the watch that may start the run sees no other instance.
func (d *Decider) reasonsNameOthers(item *plan.Item, order plan.Order) bool {
	words := map[string]bool{}
	for _, action := range d.actionsFor(item, order) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(action.Reason), func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			words[strings.Trim(word, "-")] = true
		}
	}
	return len(words) > 0 && slices.ContainsFunc(d.plan.Items, func(other *plan.Item) bool {
		// A dot ends a word, and a cluster-scoped name may have one.
		tenant, _, _ := strings.Cut(cmp.Or(other.Namespace, other.Name), ".")
		return words[tenant] && !sameTenant(item, other)
	})
}

// hideReasons leaves who decided what, and when.
func hideReasons(order *plan.Order) {
	for i, action := range order.Actions {
		if action.Reason == "" {
			continue
		}
		if order.Actions[i].Reason = hiddenReason; action.Request != "" {
			order.Justification = hiddenReason
		}
	}
}
