package functions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/notifystep"
	"github.com/function-maintenance/function-maintenance/functions/internal/operationsstep"
	"github.com/function-maintenance/function-maintenance/functions/internal/reportstep"
	"github.com/function-maintenance/function-maintenance/functions/internal/selection"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/functions/internal/versioncheck"
	"github.com/function-maintenance/function-maintenance/internal/edge/idle"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/edge/roster"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// An Observer is told of each call.
type Observer func(kind, outcome string, took time.Duration)

// Options configure a Function. The zero value works.
type Options struct {
	Log     logging.Logger
	Now     func() time.Time
	Sources *source.Cache
	Observe Observer
	// Metrics is told of each tick and each Notify.
	Metrics *metrics.Fleets
	// Prometheus sends the policies' queries. By default it uses the network.
	Prometheus prometheus.Asker
	// Preview sends no query, and goes by what the last tick has stored.
	Preview bool
	// Idle lets the ticks of a large fleet end early while they have nothing to do.
	Idle *idle.Memory
}

// A Function runs the steps. It keeps nothing in memory but caches.
type Function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	Options
	policies *policy.Cache
	steps    map[string]definition
}

type definition struct {
	input func() any
	run   func(context.Context, *step.Call, any) error
	// forRuns steps have nothing to do while no instance has a run.
	forRuns bool
}

func define[I any](forRuns bool, run func(context.Context, *step.Call, *I) error) definition {
	return definition{
		forRuns: forRuns,
		input:   func() any { return new(I) },
		run:     func(ctx context.Context, c *step.Call, in any) error { return run(ctx, c, in.(*I)) }, //nolint:forcetypeassert // Made by input.
	}
}

// New returns a Function.
func New(o Options) *Function {
	if o.Log == nil {
		o.Log = logging.NewNopLogger()
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Sources == nil {
		o.Sources = source.NewCache(nil)
	}
	if o.Observe == nil {
		o.Observe = func(string, string, time.Duration) {}
	}
	if o.Preview {
		o.Prometheus = nil
	} else if o.Prometheus == nil {
		o.Prometheus = prometheus.Ask
	}
	if o.Idle == nil {
		o.Idle = idle.New()
	}
	policies := policy.NewCache()
	selecting := selection.Step{Policies: policies, Metrics: o.Metrics, Prometheus: o.Prometheus, Idle: o.Idle, Answers: expr.NewMemory()}
	if !o.Preview {
		selecting.Roster = roster.New()
	}
	return &Function{Options: o, policies: policies, steps: map[string]definition{
		v1alpha1.KindSelect:          define(false, selecting.Run),
		v1alpha1.KindSuspensionCheck: define(false, checkSuspension),
		v1alpha1.KindVersionCheck:    define(false, versioncheck.Step{Sources: o.Sources}.Run),
		v1alpha1.KindWindowCheck:     define(false, checkWindow),
		v1alpha1.KindRolloutGate:     define(false, gateRollout),
		v1alpha1.KindBackupTrigger:   define(true, triggerBackups),
		v1alpha1.KindRevisionBump:    define(true, bump),
		v1alpha1.KindVerify:          define(true, verify),
		v1alpha1.KindRollback:        define(true, rollBack),
		v1alpha1.KindRestore:         define(true, restore),
		v1alpha1.KindReport:          define(false, reportstep.Step{Metrics: o.Metrics, Idle: o.Idle}.Run),
		v1alpha1.KindNotify:          define(false, notifystep.Step{Policies: policies, Metrics: o.Metrics}.Run),

		v1alpha1.KindCheckCalendars:    define(false, selection.CheckCalendars),
		v1alpha1.KindMakeOperations:    define(false, operationsstep.Make{Policies: policies, Roster: selecting.Roster}.Run),
		v1alpha1.KindComposeOperations: define(false, operationsstep.Compose),
	}}
}

// RunFunction implements Crossplane's function service. Whatever goes wrong, a
// panic included, is a fatal result, of which Crossplane applies nothing.
func (f *Function) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return f.serve(ctx, req, inContext{f.policies}), nil
}

func (f *Function) serve(ctx context.Context, req *fnv1.RunFunctionRequest, via carrier) (rsp *fnv1.RunFunctionResponse) {
	started, kind, outcome := time.Now(), "unknown", "ok"
	call := step.NewCall(req, f.Now)
	if !f.Preview {
		call.Deadline, _ = ctx.Deadline() // gRPC carries that of Crossplane's reconcile.
	}
	via.equip(call)
	fatal := func(err error) {
		rsp = response.To(req, 0)
		response.Fatal(rsp, err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			outcome = "panic"
			f.Log.Info("A step panicked", "step", kind, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			fatal(fmt.Errorf("%s hit an internal error and changed nothing; the function's log has the details", kind))
		}
		f.Observe(kind, outcome, time.Since(started))
		f.Log.Debug("Ran a step", "step", kind, "outcome", outcome, "took", time.Since(started).String())
	}()

	named, input, err := f.Input(wire.Object(req.GetInput()))
	if err == nil {
		kind = named
		err = f.run(ctx, call, via, kind, input)
	}
	switch rsp = call.Response; {
	case errors.Is(err, cluster.ErrPending):
		rsp, outcome = response.To(req, 0), "pending"
	case err != nil:
		outcome = "error"
		f.Log.Info("A step failed", "step", kind, "error", err.Error())
		fatal(err)
		return rsp
	}
	rsp.Requirements = call.Requirements()
	return rsp
}

// Input reads a step's input strictly. Crossplane does not validate it.
func (f *Function) Input(o *cluster.Object) (kind string, input any, err error) {
	kind = o.GetKind()
	def, known := f.steps[kind]
	if !known || o.GetAPIVersion() != v1alpha1.APIVersion {
		return "", nil, fmt.Errorf("the step's input has apiVersion %s and kind %s; it must have %s and one of %s",
			text.Quote(o.GetAPIVersion()), text.Quote(kind), v1alpha1.APIVersion, text.Join(slices.Sorted(maps.Keys(f.steps))))
	}
	input = def.input()
	if err := wire.Strict(o.Object, input); err != nil {
		return "", nil, fmt.Errorf("the input of %s: %w", kind, err)
	}
	// A key without a value reads as no list at all, which would make it a hotfix for every instance.
	if list, given, _ := unstructured.NestedFieldNoCopy(o.Object, "request", "hotfix", "unchanged"); given && list == nil {
		return "", nil, fmt.Errorf("the input of %s: request.hotfix.unchanged: lists no instance, so there is nothing to do", kind)
	}
	return kind, input, nil
}

// withoutPlan are the steps that have a pipeline to themselves.
var withoutPlan = []string{v1alpha1.KindNotify, v1alpha1.KindCheckCalendars, v1alpha1.KindMakeOperations, v1alpha1.KindComposeOperations}

func (f *Function) run(ctx context.Context, c *step.Call, via carrier, kind string, input any) error {
	def := f.steps[kind]
	if slices.Contains(withoutPlan, kind) {
		return def.run(ctx, c, input)
	}
	if kind != v1alpha1.KindSelect {
		envelope := c.Envelope()
		switch {
		case envelope == nil:
			return fmt.Errorf("%s found no plan; put a Select step first in the pipeline", kind)
		case slices.Contains(envelope.Steps, kind):
			// Crossplane calls again, with our own answer, if the requirements moved.
			return nil
		case def.forRuns && !envelope.Busy:
			envelope.Steps = append(envelope.Steps, kind)
			c.Pass(envelope)
			return nil
		}
		if err := unpack(c, via, envelope); err != nil {
			return err
		}
	}
	if kind == v1alpha1.KindReport {
		return def.run(ctx, c, input)
	}
	if c.Plan == nil || c.Plan.Standstill == nil {
		if err := def.run(ctx, c, input); err != nil {
			return err
		}
	}
	c.Plan.Steps, c.Plan.TimeLeft.Left = append(c.Plan.Steps, kind), c.Left()
	data, err := via.pack(c)
	if errors.Is(err, plan.ErrTooLarge) {
		c.Plan.StandStill(v1alpha1.ReasonFleetTooLarge, err.Error()+"; split the instances over several policies by matchLabels")
		data, err = via.pack(c)
	}
	if err == nil {
		c.Pass(step.Wrap(c.Plan, data))
	}
	return err
}

func unpack(c *step.Call, via carrier, envelope *step.Envelope) (err error) {
	if c.Plan, err = via.unpack(envelope.Data); err != nil {
		return err
	}
	if c.Plan.Steps = envelope.Steps; c.Plan.Standstill != nil {
		return nil
	}
	holds, err := c.ForeignHolds()
	if err != nil {
		return err
	}
	c.Plan.AddForeignHolds(holds)
	c.Policy, err = via.policy(c.Plan)
	return err
}
