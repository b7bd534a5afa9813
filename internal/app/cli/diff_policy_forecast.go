package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/policydiff"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const secretWithheld = "The source is asked without its Secret, because no policy in force sends that Secret to the source's host"

// A forecastDiff is how the forecasts of the two sides differ.
type forecastDiff struct {
	// Unknown says why there is no answer. The other fields are then unset.
	Unknown string    `json:"unknown,omitempty"`
	From    time.Time `json:"from,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	// Instances counts those that the policy covers after the edit.
	Instances      *int                  `json:"instances,omitempty"`
	Affected       []policydiff.Affected `json:"affected,omitzero"`
	OldAssumptions []string              `json:"oldAssumptions,omitempty"`
	NewAssumptions []string              `json:"newAssumptions,omitempty"`

	// withheld is true if the new source is asked without its Secret.
	withheld bool
}

// fork is a copy whose changes do not reach this snapshot. The two share each answer of a source.
func (w *snapshot) fork() *snapshot {
	fork := *w
	fork.Store, fork.ahead = w.Store.Fork(w.Store.Now), forecast.Ahead{}
	return &fork
}

// foreseeBoth gives each concerned policy its forecast, or says why that is unknown. It makes none after an earlier error.
func (c *comparison) foreseeBoth(all, concerned []*policyDiff, o forecast.Options, earlier error) {
	var before, after *snapshot
	errSides := earlier
	if errSides == nil {
		before, after, errSides = c.sides(all, concerned)
	}
	for _, d := range concerned {
		err := errSides
		if err == nil {
			err = c.foreseePolicy(d, before, after, o)
		}
		if err != nil {
			d.Forecast = forecastDiff{Unknown: err.Error(), withheld: d.Forecast.withheld}
			c.report.fail(err)
		}
	}
}

// sides are the old state, and the same with the edits. Both have their requests before any forecast, because a request asks a source anew.
func (c *comparison) sides(all, concerned []*policyDiff) (before, after *snapshot, _ error) {
	before = c.old.fork()
	// Whoever proposes a policy chooses what its expressions read, and the report tells what they found.
	before.Store.Declare(cluster.Secret)
	var inForce []*policy.Policy
	for _, d := range all {
		if d.before != nil {
			inForce = append(inForce, d.before)
		}
	}
	for _, d := range concerned {
		if err := c.takeInBase(before, d); err != nil {
			return nil, nil, err
		}
	}
	after = before.fork()
	if err := c.proposeCalendars(after.Store); err != nil {
		return nil, nil, err
	}
	for _, d := range all {
		if err := d.propose(after.Store, inForce); err != nil {
			return nil, nil, err
		}
	}
	for _, d := range concerned {
		if warning := after.unreadCalendars(d.Name); warning != "" {
			after.warn(warning)
		}
	}
	for _, d := range concerned {
		for _, request := range d.Requests {
			var err error
			if request.Outcome, err = runner.StoreRequest(c.cmd.Context(), after.Runner, d.after, request.spec); err != nil {
				c.report.fail(fmt.Errorf("the Operation %s would fail: %w", request.Operation, err))
			}
		}
	}
	return before, after, nil
}

// takeInBase completes the files of --base. Their Operations run under the old policy, because they may name Secrets.
func (c *comparison) takeInBase(w *snapshot, d *policyDiff) error {
	if w.files == nil {
		return w.checkCalendars(d.Name)
	}
	if d.before != nil {
		if err := w.takeInFiles(c.cmd, d.before); err != nil || d.before.Spec.Instances.TypeRef == d.after.Spec.Instances.TypeRef {
			return err
		}
	}
	for _, gap := range w.files.Gaps(d.after.Spec.Instances.TypeRef) {
		w.warn(gap)
	}
	return forecast.AssumeHealthy(w.Store, d.after)
}

// propose puts the new spec and labels in place of the old.
// The Secret is taken out of the spec itself, since a forecast also runs the neighbours.
func (d *policyDiff) propose(store *runner.Store, inForce []*policy.Policy) (err error) {
	if len(d.Changes) == 0 {
		d.after = d.before
	} else if !policydiff.MaySendSecret(d.after, inForce) {
		spec := d.after.Spec.DeepCopy()
		spec.Version.Source.SecretRef, d.Forecast.withheld = nil, true
		if d.after, err = policy.Compile(d.Name, *spec); err != nil {
			return err
		}
	}
	object, err := store.Get(cluster.Policy, "", d.Name)
	if err != nil {
		return err
	}
	object = cmp.Or(object, cluster.Update(cluster.Policy, "", d.Name, "", ""))
	object.SetLabels(d.newLabels)
	if err := cluster.SetJSON(object, "spec", d.after.Spec); err != nil {
		return err
	}
	store.Put(object)
	return nil
}

func (c *comparison) foreseePolicy(d *policyDiff, before, after *snapshot, o forecast.Options) error {
	f := &d.Forecast
	var old policydiff.Prospects
	var err error
	if d.before != nil {
		if old, f.OldAssumptions, err = c.prospects(before, d.before, o); err != nil {
			return fmt.Errorf("cannot foresee policy %s as it is now: %w", d.Name, err)
		}
	}
	edited, assumptions, err := c.prospects(after, d.after, o)
	if err != nil {
		return fmt.Errorf("cannot foresee policy %s after the change: %w", d.Name, err)
	}
	if f.NewAssumptions = assumptions; f.withheld {
		f.NewAssumptions = append(f.NewAssumptions, secretWithheld+".")
	}
	f.From, f.Until, f.Instances, f.Affected = after.now, after.now.Add(o.For), new(len(edited)), policydiff.Affect(old, edited, after.now)
	return nil
}

func (c *comparison) prospects(side *snapshot, pol *policy.Policy, o forecast.Options) (policydiff.Prospects, []string, error) {
	if cluster.SameKind(pol.Spec.Instances.TypeRef, cluster.Secret) {
		return nil, nil, errors.New("spec.instances names Secrets, which diff does not read; use simulate")
	}
	w := side.fork()
	w.ahead = side.ahead
	start, err := w.dryTick(c.cmd.Context(), pol)
	if err != nil {
		return nil, nil, err
	}
	if fault := unanswered(start, pol); fault != "" {
		return nil, nil, errors.New(fault)
	}
	if pol.Observe {
		return policydiff.Observed(start), forecast.OfPresent(w.Store, pol), nil
	}
	f, err := w.foresee(c.cmd.Context(), tickResult{pol, start}, o)
	if err != nil {
		return nil, nil, err
	}
	return policydiff.Foreseen(start, f), f.Assumptions, nil
}

// unanswered is why a source has not said all that decides a target or a date. A tick would go on without it.
func unanswered(start *plan.Plan, pol *policy.Policy) string {
	if pol.Version == nil {
		return ""
	}
	status := start.Fleet.Status
	fault := status.SourceError
	if status.AdvisoriesError != plan.AdvisoriesCut {
		fault = cmp.Or(fault, status.AdvisoriesError)
	}
	// A fleet keeps the error of a digest that nobody needs any more.
	wanted := target.DigestsWanted(start, pol.Version)
	for _, listed := range status.Versions {
		if slices.Contains(wanted, listed.Version) {
			fault = cmp.Or(fault, listed.DigestError)
		}
	}
	return fault
}
