// Package selection is the step Select: it reads a policy's instances and their records into a plan.
package selection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/edge/idle"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/edge/roster"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

// A Step runs Select.
type Step struct {
	Policies *policy.Cache
	Metrics  *metrics.Fleets
	// Prometheus is nil in a preview, which sends no query.
	Prometheus prometheus.Asker
	Idle       *idle.Memory
	Answers    *expr.Memory
	// Roster is nil in a preview.
	Roster *roster.Roster
}

// Run makes the plan.
func (s Step) Run(ctx context.Context, c *step.Call, in *v1alpha1.Select) error {
	if in.Policy == "" {
		return errors.New("the input of Select: policy is required; name a MaintenancePolicy")
	}
	p := &plan.Plan{Mode: plan.Tick, Now: c.Now, Policy: plan.Policy{Name: in.Policy}, Request: in.Request, MissingRights: in.MissingRights}
	c.Plan = p
	watched, isWatch := c.Given(v1alpha1.RequirementWatched)
	switch {
	case isWatch && in.Request != nil:
		return errors.New("the input of Select: request belongs in a one-off Operation, not in a WatchOperation")
	case isWatch:
		p.Mode = plan.Watch
	case in.Request != nil:
		p.Mode = plan.OneOff
	}
	p.Can = plan.CapabilitiesOf(p.Mode)
	if s.Prometheus == nil {
		p.Can.Query, p.Can.AssumeMetrics, p.Can.AssumeSuccess = false, true, c.RehearsalEnds != nil
		p.RehearsalEnds = c.RehearsalEnds
	}
	operations, errOperations := ownOperations(c)
	p.SkipIdle = hasOnlyOurSteps(operations)
	own, err := s.readPolicy(c)
	if err != nil || p.Standstill != nil {
		return err
	}
	before := p.Fleet.Status.Calendars
	calendars, pending := s.readCalendars(c, own.GetLabels())
	pending = cmp.Or(pending, errOperations)
	edited := before.Read != p.Fleet.Status.Calendars.Read || before.Digest != p.Fleet.Status.Calendars.Digest
	if err := s.skipIfIdle(c, operations, edited, pending); err != nil || p.Idle {
		return err
	}
	_, probed := c.Given(pipeline.ProbeName(cluster.Record)) // A preview has no probe, and runs no foreign step.
	p.LacksOwnSteps = probed && len(c.Policy.OwnSteps) > 0 && in.OwnSteps != pipeline.StepsHash(c.Policy.OwnSteps)
	request.Tidy(p, c.Policy)
	if p.Request != nil {
		if err := request.Admit(p, c.Policy); err != nil {
			return err
		}
	}
	p.Ledger, p.TimeLeft.Overruns = readLedger(operations, c.Now)
	policies, errPolicies := c.Policies(ctx, s.Roster, roster.Need{Own: own})
	p.TimeLeft.Left = c.Left()
	r, err := newReader(c, calendars, policies.Policies)
	r.gatherer.LimitTime(s.Answers, c.Clock)
	r.askAboutOthers()
	if pending = cmp.Or(pending, errPolicies, err); !p.Can.SeeFleet {
		pending = cmp.Or(r.readOne(step.First(watched)), r.addArrivals(), pending)
	} else {
		pending = r.readAll(pending)
	}
	if err := cmp.Or(pending, r.readOthers()); err != nil {
		return err
	}
	s.Metrics.Policies(policies.Names)
	if p.Standstill == nil {
		r.gatherer.Metrics.Compare(s.ask(ctx, c, r.gatherer.Metrics.Queries()))
	}
	if err := r.endTurns(); err != nil || p.Partial() && p.Standstill != nil {
		return err
	}
	if p.Partial() {
		p.Fleet.Status.Calendars.Digest = before.Digest // It tells other policies that the list of what is due is current.
	}
	if p.Policy.Invalid != "" {
		holdUpgrades(p)
	} else {
		r.keepValidSpec()
	}
	if hold := advice.PipelineHold(p); hold != nil {
		for _, item := range p.Items {
			item.AddHold(*hold)
		}
	} else if p.Can.Oversee() && p.Fleet.Status.Reason == v1alpha1.ReasonPipelineIncomplete {
		resumeRuns(c)
	}
	run.CheckDrift(c.Work())
	return nil
}

// endTurns stops an Operation that cannot do without the instances for which it had no time.
func (r *reader) endTurns() error {
	switch p, requestIsRead := r.Plan, r.gatherer.EndTurns(); {
	case p.Request != nil && p.Partial() && (!requestIsRead || !p.Fleet.Counted()):
		return errors.New(p.WhyPartial("the request was not stored"))
	case p.Partial() && !p.Fleet.Counted():
		// Only all records together show whether the fleet is new or lost, and which halts it had.
		p.StandStill(v1alpha1.ReasonShortOfTime, p.WhyPartial("nothing is changed"))
		fleet, err := r.Fresh(v1alpha1.RequirementFleet, cluster.Fleet, p.Policy.Name)
		return cmp.Or(err, r.SetFleet(fleet))
	}
	return nil
}

// resumeRuns keeps a standstill from failing the runs that it has stopped. Report stores nothing of this while a step is still missing.
func resumeRuns(c *step.Call) {
	for _, item := range c.Plan.Items {
		if item.Status.Run != nil && item.Record.Reason == v1alpha1.ReasonPipelineIncomplete {
			run.RestartClock(c.Work(), item)
		}
	}
}

// readPolicy returns the policy as it is stored, unless the plan stands still.
func (s Step) readPolicy(c *step.Call) (*cluster.Object, error) {
	p := c.Plan
	object, errPolicy := c.Fresh(v1alpha1.RequirementPolicy, cluster.Policy, p.Policy.Name)
	fleet, errFleet := c.Fresh(v1alpha1.RequirementFleet, cluster.Fleet, p.Policy.Name)
	if err := cmp.Or(errPolicy, errFleet); err != nil {
		return nil, err
	}
	if object == nil || object.GetDeletionTimestamp() != nil {
		p.StandStill(v1alpha1.ReasonPolicyMissing, fmt.Sprintf("there is no MaintenancePolicy %q; apply it, or delete its Operations", p.Policy.Name))
	}
	if err := c.SetFleet(fleet); err != nil || p.Standstill != nil {
		return nil, err
	}
	p.Policy.UID = object.GetUID()
	stored, err := cluster.As[v1alpha1.MaintenancePolicy](object)
	if err == nil {
		p.Policy.Spec = stored.Spec
		c.Policy, err = s.Policies.Compile(p.Policy.Name, stored.Spec)
	} else {
		p.Policy.Spec.Suspend, p.Policy.Spec.Mode = cluster.Field(object, "spec", "suspend") == true, cluster.String(object, "spec", "mode")
	}
	if err != nil {
		if goOnWith(c, s.Policies.LastValid(p.Policy.Name, p.Fleet.Status, p.Policy.Spec), err.Error()); p.Standstill != nil {
			return nil, nil //nolint:nilnil // The plan stands still.
		}
	}
	p.Unprobed = unprobed(c)
	for _, right := range p.MissingRights {
		p.Unprobed = append(p.Unprobed, right.TypeRef)
	}
	switch reason, needed := p.Fleet.Status.Reason, slices.IndexFunc(p.Unprobed, c.Policy.SelectReads); {
	case needed >= 0 && err != nil:
		goOnWith(c, nil, err.Error())
	case needed >= 0:
		p.StandStill(v1alpha1.ReasonPipelineIncomplete, advice.AfterPipelineFault(p, advice.NoRights(p.Unprobed[needed]), "nothing is changed"))
	case p.Request != nil && c.Policy.Observe && !p.Request.Cancel:
		p.StandStill(v1alpha1.ReasonObserving, "policy "+p.Policy.Name+" has mode: Observe, so it takes no requests")
	case !p.Can.SeeFleet && (!p.Fleet.Counted() || reason == v1alpha1.ReasonPipelineIncomplete || reason == v1alpha1.ReasonFleetTooLarge ||
		reason == v1alpha1.ReasonInvalidPolicy && err == nil):
		p.StandStill(reason, "a watch waits for a tick that works")
	}
	return object, nil
}

// unprobed lists the kinds that the policy has come to need since its pipeline was made.
// Asking for one that Crossplane may not list would hang the Operation without a word.
func unprobed(c *step.Call) []v1alpha1.TypeRef {
	probed := func(t v1alpha1.TypeRef) bool {
		_, given := c.Given(pipeline.ProbeName(t))
		return given
	}
	if !probed(cluster.Record) {
		return nil
	}
	return slices.DeleteFunc(c.Policy.Reads(), probed)
}
