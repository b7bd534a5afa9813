package cli

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/compositiondiff"
	"github.com/function-maintenance/function-maintenance/internal/app/policydiff"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A policyDiff is what the files do to one policy. It has no changes where only the edit of another object affects its instances.
type policyDiff struct {
	Name     string              `json:"name"`
	New      bool                `json:"new,omitempty"`
	Changes  []policydiff.Change `json:"changes"`
	Requests []*proposedRequest  `json:"requests,omitempty"`
	// Calendars are the edited ones that select it, before or after the edit.
	Calendars []string     `json:"calendars,omitempty"`
	Forecast  forecastDiff `json:"forecast"`

	// before is nil for a policy that is new, or invalid now.
	before, after        *policy.Policy
	oldLabels, newLabels map[string]string
	// inGroups is true of one that is concerned only through the groups of a calendar.
	inGroups bool
}

// A proposedRequest is a one-off Operation that the old state lacks.
type proposedRequest struct {
	Operation string          `json:"operation"`
	Skip      []v1alpha1.Gate `json:"skip,omitempty"`
	// Outcome is empty if the request could not be tried.
	Outcome string `json:"outcome,omitempty"`

	spec v1alpha1.RequestSpec
}

func (d *policyDiff) edited() bool { return len(d.Changes)+len(d.Requests) > 0 }

// sharesKindWith is true of two policies whose runs may take turns on an instance, before or after the edit.
func (d *policyDiff) sharesKindWith(other *policyDiff) bool {
	return slices.ContainsFunc([]*policy.Policy{other.before, other.after}, func(p *policy.Policy) bool {
		return p != nil && cluster.SameKind(p.Spec.Instances.TypeRef, d.after.Spec.Instances.TypeRef)
	})
}

// policies compares each policy in the files with the one of its name in the old state. Those that the files lack stay as they are.
func (c *comparison) policies() {
	question := forecastFlags{span: c.flags.span}
	question.options.Approve = c.flags.approve
	errQuestion := question.parse()
	c.report.fail(errQuestion)

	requests := slices.DeleteFunc(c.proposed.Objects(), func(o *cluster.Object) bool { return runner.RequestIn(o) == nil })
	if len(c.proposed.Policies)+len(c.proposed.Calendars)+len(requests) == 0 {
		return
	}
	c.report.fail(c.compareCalendars())
	all, err := c.comparePolicies(requests)
	c.report.fail(err)
	c.bindCalendars(all)
	concerned := c.concerned(all)
	if len(concerned) == 0 {
		return
	}
	c.foreseeBoth(all, concerned, question.options, errQuestion)
	for _, d := range concerned {
		if d.edited() || len(d.Calendars) > 0 || d.Forecast.Unknown != "" || len(d.Forecast.Affected) > 0 {
			c.report.differs, c.report.Policies = true, append(c.report.Policies, d)
			c.report.sections = append(c.report.sections, d.section())
		}
	}
}

// concerned are the policies that an edit reaches, also through others with which they take turns.
func (c *comparison) concerned(all []*policyDiff) []*policyDiff {
	reached := slices.DeleteFunc(slices.Clone(all), func(d *policyDiff) bool { return !d.edited() && len(d.Calendars) == 0 })
	for i := 0; i < len(reached); i++ {
		for _, d := range all {
			if ofKind := d.sharesKindWith(reached[i]); !slices.Contains(reached, d) && (ofKind || c.shareGroups(d, reached[i])) {
				d.inGroups, reached = !ofKind, append(reached, d)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(d *policyDiff) bool { return !slices.Contains(reached, d) })
}

// comparePolicies returns, by name, the policies that are valid in the new state.
func (c *comparison) comparePolicies(requests []*cluster.Object) ([]*policyDiff, error) {
	objects, err := c.old.Store.List(cluster.Policy, "", nil)
	if err != nil {
		return nil, err
	}
	diffs, stored := map[string]*policyDiff{}, map[string]*cluster.Object{}
	for _, object := range objects {
		stored[object.GetName()] = object
		if written, unreadable := cluster.As[v1alpha1.MaintenancePolicy](object); unreadable == nil {
			if pol, invalid := policy.Compile(written.Name, written.Spec); invalid == nil {
				diffs[pol.Name] = &policyDiff{Name: pol.Name, Changes: []policydiff.Change{}, before: pol, after: pol,
					oldLabels: written.Labels, newLabels: written.Labels}
			}
		}
	}
	for _, proposed := range c.proposed.Policies {
		d, err := c.comparePolicy(proposed, stored[proposed.Name], diffs[proposed.Name])
		if c.report.fail(err); err == nil {
			diffs[d.Name] = d
		}
	}
	for _, operation := range requests {
		c.report.fail(c.addRequest(operation, diffs))
	}
	all := make([]*policyDiff, 0, len(diffs))
	for _, name := range slices.Sorted(maps.Keys(diffs)) {
		all = append(all, diffs[name])
	}
	return all, nil
}

// comparePolicy is given the old state's object, if there is one, and its diff, if it is valid.
func (c *comparison) comparePolicy(proposed *v1alpha1.MaintenancePolicy, stored *cluster.Object, valid *policyDiff) (*policyDiff, error) {
	after, err := compile(proposed, c.proposed.Source(proposed.Name))
	if err != nil {
		return nil, err
	}
	d := &policyDiff{Name: after.Name, New: stored == nil, after: after, newLabels: proposed.Labels}
	switch {
	case d.New:
		d.Changes, err = policydiff.OfNew(after, c.old.now)
	case valid != nil:
		d.before, d.Changes = valid.before, policydiff.Compare(valid.before, after, c.old.now)
	default:
		var invalid *v1alpha1.MaintenancePolicy
		if invalid, err = cluster.As[v1alpha1.MaintenancePolicy](stored); err == nil {
			d.Changes = policydiff.CompareWithInvalid(invalid.Spec, after, c.old.now)
		}
	}
	if !d.New {
		d.oldLabels, d.newLabels = stored.GetLabels(), compositiondiff.LabelsAfter(stored, proposed.Labels)
		d.Changes = append(d.Changes, policydiff.Relabelled(c.oldCalendars, c.newCalendars, d.oldLabels, d.newLabels)...)
	}
	return d, err
}

// addRequest leaves out an Operation that the old state has, because Crossplane runs each one once.
func (c *comparison) addRequest(operation *cluster.Object, diffs map[string]*policyDiff) error {
	name, input := operation.GetName(), runner.RequestIn(operation)
	var known *cluster.Object
	var err error
	if c.old.kube != nil {
		// A list would also have the Operations of all ticks and watches.
		known, err = c.old.kube.get(c.cmd.Context(), cluster.Operation, "", name)
	} else {
		known, err = c.old.Store.Get(cluster.Operation, "", name)
	}
	switch d := diffs[input.Policy]; {
	case err != nil && !apierrors.IsNotFound(err):
		return err
	case known != nil && !equality.Semantic.DeepEqual(runner.RequestIn(known), input):
		return fmt.Errorf("the Operation %s exists with another request, and runs only once; give the new one another name", name)
	case known != nil:
	case d == nil:
		return fmt.Errorf("the Operation %s is for policy %q, which is missing or invalid; add that policy with -f", name, input.Policy)
	default:
		d.Requests = append(d.Requests, &proposedRequest{Operation: name, Skip: input.Request.Skip, spec: *input.Request})
	}
	return nil
}
