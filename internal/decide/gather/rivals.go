package gather

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Rival is another policy for the same kind and the same field.
type Rival struct {
	Name     string
	Field    string
	Selector labels.Selector
	// Where is nil if the policy has none, and WhereText is its source.
	Where     *expr.Program
	WhereText string
}

// Rivals finds the other policies that maintain a field of p's instances.
func Rivals(p *policy.Policy, others []*v1alpha1.MaintenancePolicy) []Rival {
	var rivals []Rival
	for _, other := range othersOfKind(p, others) {
		if rival := asRival(p, other); rival != nil {
			rivals = append(rivals, *rival)
		}
	}
	return rivals
}

// asRival is nil for a policy of the same kind that is none.
func asRival(p *policy.Policy, other *v1alpha1.MaintenancePolicy) *Rival {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(other.Spec.Instances.Selector, &metav1.LabelSelector{}))
	field := sharedField(p, other.Spec)
	if err != nil || field == "" || policy.Observes(other.Spec) {
		return nil
	}
	rival := &Rival{Name: other.Name, Field: field, Selector: selector, WhereText: strings.TrimSpace(string(other.Spec.Instances.Where))}
	// A where that does not compile keeps nothing apart.
	if rival.WhereText != "" {
		rival.Where, _ = expr.Compile("", rival.WhereText, expr.Bool)
	}
	return rival
}

// lacksLabels rules most of hundreds of policies out before anything of theirs is compiled.
func lacksLabels(set map[string]string, selector *metav1.LabelSelector) bool {
	if selector != nil {
		for key, value := range selector.MatchLabels {
			if set[key] != value {
				return true
			}
		}
	}
	return false
}

// rivalFor is a rival that selects an instance, a valid one if there is any, or nil.
func (n *Neighbours) rivalFor(instance *cluster.Object, meter *expr.Meter) (found *Rival) {
	if len(n.ofKind) == 0 {
		return nil
	}
	set := instance.GetLabels()
	for _, other := range n.ofKind {
		if lacksLabels(set, other.Spec.Instances.Selector) {
			continue
		}
		rival := lookup.Cached(n.rivals, other.Name, func() *Rival { return asRival(n.Policy, other) })
		if rival == nil {
			continue
		}
		contested, _ := n.selects(rival.Selector, rival.Where, instance, meter)
		if contested && (found == nil || n.invalid[found.Name]) {
			found = rival
		}
	}
	return found
}

// readRivals holds an instance that a rival selects too, and tells whether one does.
func (n *Neighbours) readRivals(item *plan.Item, instance *cluster.Object, record *v1alpha1.MaintenanceRecord) bool {
	rival := n.rivalFor(instance, n.meterOf(instance, record))
	if rival == nil {
		return false
	}
	// No rival starts an upgrade here. So a change that is already written may be undone, as when a policy is being renamed.
	written := record != nil && record.Status.Run != nil && record.Status.Run.WrittenAt != nil
	item.AddHold(plan.Hold{Gate: v1alpha1.GateSelection, Reason: v1alpha1.ReasonPolicyConflict, Mistake: true,
		OnlyPlanned: written || n.invalid[rival.Name],
		Message: fmt.Sprintf("policies %s and %s both maintain %s of this instance; narrow the selector or the where of one",
			n.Policy.Name, rival.Name, rival.Field)})
	return true
}

func sharedField(p *policy.Policy, other v1alpha1.PolicySpec) string {
	theirs := policy.WrittenBy(other)
	for _, field := range policy.WrittenBy(p.Spec) {
		if slices.ContainsFunc(theirs, field.Overlaps) {
			return field.Path.String()
		}
	}
	if p.Revision != nil && other.Revision != nil {
		return "the composition revision"
	}
	return ""
}
