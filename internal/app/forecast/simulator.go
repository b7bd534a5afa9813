package forecast

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// watchesPerTick is about how many instances a tick passes over in the time of one watch.
const watchesPerTick = 30

// A simulator runs a policy's tick whenever one could decide something new, and in between follows each run with its watch.
type simulator struct {
	*world
	runner.Runner
	local *functions.Local
	tick  opsv1alpha1.OperationSpec
	// gap is the time between two ticks.
	gap time.Duration

	// real is the policy as it was given, and policy the one that needs no outside world.
	real, policy *policy.Policy
	start        *plan.Plan
	marks        marks
	pace         *pace
	copies       *copies

	next wakeUp
	// due tells, by instance, when its run next needs a look. answers has when a stand-in will give what the run waits for.
	due, answers map[string]time.Time
	// ended is true if a run has ended since the last tick.
	ended bool

	runs      map[string]Run
	approvals []Approval

	// slack is how much later than their windows' start a crowd of instances may be woken together. coarse is true once one was.
	slack  time.Duration
	coarse bool
	// yielded is true once an instance has let another policy go first in a group.
	yielded bool
}

func newSimulator(w *world, pol *policy.Policy, start *plan.Plan, o Options) (*simulator, error) {
	if fault := start.Fleet.Status.SourceError; fault != "" {
		return nil, errors.New(fault)
	}
	s := &simulator{world: w, real: pol, start: start, marks: marksOf(pol.Name), next: wakeUp{tick: w.now}, slack: slackFor(start),
		due: map[string]time.Time{}, answers: map[string]time.Time{}, runs: map[string]Run{}, copies: newCopies(pol, start)}
	ticks := strings.TrimSpace(cmp.Or(pol.Spec.Operations, &v1alpha1.OperationsPolicy{}).Schedule)
	var errPolicy, errPace, errGap error
	s.policy, errPolicy = s.assume(o)
	s.gap, errGap = pipeline.LongestGap(cmp.Or(ticks, pipeline.DefaultSchedule), w.now)
	s.pace, errPace = newPace(w.store, pol, start, o.Takes, s.gap)
	if err := cmp.Or(errPolicy, errPace, errGap); err != nil {
		return nil, err
	}
	s.local = functions.New(functions.Options{Now: w.store.Now, Preview: true}).Local(runner.View{Store: w.store})
	s.local.RehearsalEnds = s.rehearsalEnds
	s.Runner = runner.Runner{Function: s.local, Store: w.store}
	s.tick = pipeline.Tick(s.policy, pipeline.Options{}).Spec.OperationTemplate.Spec
	// Nothing lags here, so the steps may read for themselves.
	s.tick.Pipeline[0].Requirements = nil
	return s, nil
}

// step does what is due now. The tick comes first, so that a slot which a run leaves is granted by the next one, as in a cluster.
func (s *simulator) step(ctx context.Context) error {
	if err := s.answer(); err != nil {
		return err
	}
	if !s.now.Before(s.next.tick) || s.affordsTick() {
		s.ended = false
		result, err := s.operate(ctx, s.tick)
		if err != nil {
			return err
		}
		s.noteApprovals(s.local.Plan)
		if s.next = s.wakeUp(s.local.Plan, result); len(result.Writes) > 0 {
			s.wakeOthers()
		}
		if err := s.removeCopies(s.local.Plan); err != nil {
			return err
		}
	}
	return s.follow(ctx)
}

func (s *simulator) nextStep() time.Time {
	if s.ended {
		s.next.tick = earliest(s.next.tick, s.onTick(s.now.Add(s.next.afterRun)))
	}
	return earliest(append(slices.Collect(maps.Values(s.due)), s.next.tick)...)
}

// conclude ticks until every record is written, and returns the last plan.
func (s *simulator) conclude(ctx context.Context) (*plan.Plan, error) {
	for range runner.MaxTicks {
		result, err := s.operate(ctx, s.tick)
		if err != nil {
			return nil, err
		}
		if result.Output.Deferred == 0 && !slices.ContainsFunc(s.local.Plan.Items, awaitsTick) {
			break
		}
	}
	return s.local.Plan, nil
}

// follow moves the runs that are due as far as they can go now: each by its watch or, where that is cheaper, all by a tick.
func (s *simulator) follow(ctx context.Context) error {
	for pass := 0; ; pass++ {
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s.due)), func(key string) bool { return s.due[key].After(s.now) })
		if len(keys) == 0 {
			return nil
		}
		batches := slices.Collect(slices.Chunk(keys, 1))
		if len(keys) > len(s.start.Items)/watchesPerTick && len(keys) > watchesPerTick {
			batches = [][]string{keys}
		}
		for _, batch := range batches {
			spec := s.tick
			if namespace, name := names.Split(batch[0]); len(batch) == 1 {
				spec = runner.Watching(s.tick, s.policy.Spec.Instances.TypeRef, namespace, name)
			}
			for _, key := range batch {
				delete(s.due, key)
			}
			result, err := s.operate(ctx, spec)
			if err != nil {
				return err
			}
			for _, key := range batch {
				if at, flying := s.due[key]; flying && !at.After(s.now) && (len(result.Writes) == 0 || pass >= runner.MaxTicks) {
					s.due[key] = s.now.Add(s.gap)
				}
			}
		}
	}
}

// operate runs one Operation, applies its writes, and lets the stand-ins answer.
func (s *simulator) operate(ctx context.Context, spec opsv1alpha1.OperationSpec) (*runner.Result, error) {
	result, err := s.Run(ctx, spec)
	if err != nil {
		return nil, err
	}
	p := s.local.Plan
	if p.Standstill != nil {
		return nil, errors.New(p.Standstill.Message)
	}
	for _, write := range result.Writes {
		if cluster.TypeOf(write) == cluster.Event {
			continue
		}
		if err := s.store.Apply(write); err != nil {
			return nil, err
		}
	}
	for _, item := range p.Items {
		if err := s.react(p, item); err != nil {
			return nil, err
		}
		if item.Finished != nil {
			s.noteRun(item, item.Finished)
			s.freeInstance()
		}
		_, known := s.due[item.Key()]
		if (!known || item.Moved || len(item.Writes) > 0) && item.UID != "" && (item.Status.Run != nil || item.Granted != "") {
			s.due[item.Key()] = s.nextLook(item)
		}
	}
	return result, nil
}

func (s *simulator) noteRun(item *plan.Item, run *v1alpha1.PastRun) {
	if !plan.Is(run.Kind, plan.Routine) {
		s.runs[item.Key()+" "+run.ID] = Run{Instance: item.Key(), Wave: item.Status.Wave, Kind: run.Kind, From: run.From, To: run.To,
			Start: run.StartedAt.UTC(), End: run.FinishedAt.UTC(), Outcome: run.Outcome, RequestedBy: run.RequestedBy}
	}
}
