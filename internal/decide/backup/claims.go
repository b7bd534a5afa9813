package backup

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A claim is a PersistentVolumeClaim in a namespace that is backed up as a whole.
type claim struct {
	name string
	// skipped says why the backend leaves it out. It is empty for one that it should save.
	skipped string
	// object shows whose it is.
	object *cluster.Object
}

// readClaims lists a namespace's claims by name. Excluded gives the backend's own reasons to leave one out.
func readClaims(c work.Context, namespace string, excluded func(*cluster.Object) string) (claims []claim, _ error) {
	objects, err := c.Reader.List(policy.VolumeClaim, namespace, nil)
	if err != nil {
		return nil, err
	}
	for object := range objects {
		skipped := excluded(object)
		if skipped == "" && cluster.String(object, "status", "phase") != string(corev1.ClaimBound) {
			skipped = "is not bound"
		}
		claims = append(claims, claim{name: object.GetName(), skipped: skipped, object: object})
	}
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(a.name, b.name) })
	return claims, nil
}

// neighboursOf lists the other instances in an instance's namespace that have their data where it has.
// A cluster-scoped instance gets none, because that would take a list of the whole fleet.
func neighboursOf(c work.Context, item *plan.Item, namespaceOf *expr.Program, namespace string) (neighbours []*cluster.Object, _ error) {
	if item.Namespace == "" {
		return nil, nil
	}
	instances, err := c.Reader.List(c.Policy.Spec.Instances.TypeRef, item.Namespace, nil)
	if err != nil {
		return nil, err
	}
	for other := range instances {
		if other.GetName() == item.Name || other.GetDeletionTimestamp() != nil || policy.IsCopy(other) {
			continue
		}
		if theirs, _ := work.Namespace(namespaceOf, c.Vars(other), item.Namespace); theirs == namespace {
			neighbours = append(neighbours, other)
		}
	}
	return neighbours, nil
}

// checkWhole tells whether a backup of all these claims would hold an instance's data, whichever of them are its own.
// Field is where the policy can say that instead.
func checkWhole(of owner, claims []claim, neighbours []*cluster.Object, namespace, field string) error {
	var why string
	// A namespace that was made for the instance has nobody else's claims.
	dedicated := of.hasToItself(namespace) && len(neighbours) == 0
	switch skipped := slices.IndexFunc(claims, func(c claim) bool { return c.skipped != "" }); {
	case len(claims) == 0:
		why = "has no PersistentVolumeClaim"
	case len(claims) <= len(neighbours):
		why = "has more instances than PersistentVolumeClaims"
	case !dedicated && !slices.ContainsFunc(claims, of.owns):
		why = "has no PersistentVolumeClaim that is known to be this instance's"
	case !dedicated && namespace != of.instance.GetNamespace() && slices.ContainsFunc(claims, func(c claim) bool { return !of.owns(c) }):
		// Messages and the record would list them.
		why = "has claims that may be another tenant's"
	case skipped >= 0:
		why = fmt.Sprintf("has the claim %s, which %s", text.Quote(claims[skipped].name), claims[skipped].skipped)
	default:
		return nil
	}
	return fmt.Errorf("namespace %s %s, so nothing shows that a backup of it holds this instance's data; set %s", namespace, why, field)
}

// checkOwn refuses a list of an instance's volumes that is empty, or that the policy gives to its neighbours as well.
func checkOwn(c work.Context, listed []string, list *expr.Program, neighbours []*cluster.Object, field string) error {
	if len(listed) == 0 {
		return fmt.Errorf("%s lists no volume of it", field)
	}
	own := slices.Clone(listed)
	for _, other := range neighbours {
		if selected, _ := policy.Selects(c.Policy.Selector, c.Policy.Where, other, c.Plan.Now); selected {
			theirs, _ := list.Strings(c.Vars(other))
			own = slices.DeleteFunc(own, func(name string) bool { return slices.Contains(theirs, name) })
		}
	}
	if len(own) == 0 {
		return fmt.Errorf("%s gives the same for other instances in its namespace, so their backup would pass for its own; make it depend on instance", field)
	}
	return nil
}
