// Package reportstep is the step Report.
package reportstep

import (
	"context"
	"errors"
	"time"

	"github.com/crossplane/function-sdk-go/response"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/idle"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A Step runs Report.
type Step struct {
	Metrics *metrics.Fleets
	Idle    *idle.Memory
}

// Run sends the writes of the whole pipeline. Nothing is written without it.
func (s Step) Run(_ context.Context, c *step.Call, _ *v1alpha1.Report) error {
	p := c.Plan
	if err := checkPipeline(c); err != nil {
		return err
	}
	if hold := p.Standstill; hold != nil && p.Request != nil {
		return errors.New(hold.Message)
	}
	// The plan has served, and the writes need its room.
	c.DropPlan()
	writes, out, err := report.Report(c.Work(), c.Room())
	if err != nil {
		return err
	}
	if err := c.Desire(writes...); err != nil {
		return err
	}
	if out.Ledger != nil && len(writes) > 0 {
		out.Ledger.SentAt = c.Clock().UTC().Truncate(time.Second)
	}
	s.Metrics.Ticked(p)
	// A watch that writes has found something for the next tick to look at.
	if p.Can.Oversee() && !p.Idle || len(writes) > 0 {
		s.Idle.Note(p, report.IdleUntil(p, c.Policy, out))
	}

	// Each result is an Event, so a tick with nothing to say has none.
	switch {
	case p.Standstill != nil && p.Standstill.Reason == v1alpha1.ReasonPolicyMissing && p.Can.Oversee():
		response.Warning(c.Response, errors.New(p.Standstill.Message))
	case out.Request != nil:
		response.Normalf(c.Response, "request %s: %s; %d covered, %d left out", out.Request.Name, out.Request.State, out.Request.Covered, out.Request.LeftOut)
		if warning := out.Request.Warning; warning != "" {
			response.Warning(c.Response, errors.New(warning))
		}
	case out.Deferred > 0:
		response.Normalf(c.Response, "put off the writes of %s to the next tick", text.Count(out.Deferred, "instance"))
	}
	c.Response.Output, err = wire.Struct(out)
	return err
}

// checkPipeline reads the fleet again for a tick that lacks a step, so that nothing which the other steps have decided is stored.
func checkPipeline(c *step.Call) error {
	if c.Plan.Standstill != nil {
		return nil
	}
	report.CheckPipeline(c.Plan, c.Policy)
	if c.Plan.Standstill == nil || !c.Plan.Can.Oversee() {
		return nil
	}
	fleet, err := c.Get(cluster.Fleet, "", c.Plan.Policy.Name)
	if err != nil {
		return err
	}
	return c.SetFleet(fleet)
}
