package forecast

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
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

// A simulator runs a tick whenever one could decide something new, and in between follows each run with its watch.
type simulator struct {
	runner.Runner
	local   *functions.Local
	policy  *policy.Policy
	options Options
	now     time.Time
	tick    opsv1alpha1.OperationSpec

	// real is the policy as it was given, which still has its approvals.
	real      *policy.Policy
	approvals []Approval

	size int
	// due tells, by instance, when its run next needs a look.
	due  map[string]time.Time
	runs map[string]Run
	// ended is true if a run has ended since the last tick.
	ended bool

	// slack is how much later than their windows' start a crowd of instances may be woken together.
	slack time.Duration
	// For the assumptions.
	coarse     bool
	unreported int
}

func newSimulator(store *runner.Store, pol *policy.Policy, start *plan.Plan, o Options) (*simulator, error) {
	w := &simulator{policy: pol, options: o, now: start.Now, due: map[string]time.Time{}, runs: map[string]Run{}, size: len(start.Items), slack: slackFor(start)}
	store.Now = func() time.Time { return w.now }
	w.local = functions.New(functions.Options{Now: store.Now, Preview: true}).Local(runner.View{Store: store})
	w.local.Memoize()
	w.Runner = runner.Runner{Function: w.local, Store: store}
	w.tick = pipeline.Tick(pol, pipeline.Options{}).Spec.OperationTemplate.Spec
	// Nothing lags here, so the steps may read for themselves.
	w.tick.Pipeline[0].Requirements = nil

	store.Declare(simulatedBackup)
	stored, err := store.Get(cluster.Policy, "", pol.Name)
	if err == nil {
		err = cluster.SetJSON(stored, "spec", pol.Spec)
	}
	if err != nil {
		return nil, err
	}
	store.Put(stored)
	for _, item := range start.Items {
		if err := w.prepare(start, item); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// live runs until a time, and returns the last tick's plan.
func (w *simulator) live(ctx context.Context, until time.Time) (*plan.Plan, error) {
	for next := (wakeUp{tick: w.now}); ; {
		if err := cmp.Or(ctx.Err(), w.follow(ctx)); err != nil {
			return nil, err
		}
		last := !w.now.Before(until)
		if last || !w.now.Before(next.tick) {
			p, err := w.settle(ctx)
			if err != nil || last {
				return p, err
			}
			next = w.wakeUp(p)
			if err := w.follow(ctx); err != nil {
				return nil, err
			}
		}
		if w.ended {
			next.tick = earliest(next.tick, w.now.Add(next.afterRun))
		}
		w.now = earliest(append(slices.Collect(maps.Values(w.due)), next.tick, until)...)
	}
}

// settle ticks until every record is written and every free slot is granted.
func (w *simulator) settle(ctx context.Context) (*plan.Plan, error) {
	w.ended = false
	for range runner.MaxTicks {
		result, err := w.operate(ctx, w.tick)
		if err != nil {
			return nil, err
		}
		w.noteApprovals(w.local.Plan)
		if result.Output.Deferred == 0 && !slices.ContainsFunc(w.local.Plan.Items, func(item *plan.Item) bool {
			return item.Status.Reason == v1alpha1.ReasonQueued && item.Granted == "" || item.Adoptable() && len(item.Writes) > 0
		}) {
			break
		}
	}
	return w.local.Plan, nil
}

// follow moves the runs that are due as far as they can go now: each by its watch or, where that is cheaper, all by a tick.
func (w *simulator) follow(ctx context.Context) error {
	for pass := 0; ; pass++ {
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(w.due)), func(key string) bool { return w.due[key].After(w.now) })
		if len(keys) == 0 {
			return nil
		}
		batches := slices.Collect(slices.Chunk(keys, 1))
		if len(keys) > w.size/watchesPerTick && len(keys) > watchesPerTick {
			batches = [][]string{keys}
		}
		for _, batch := range batches {
			spec := w.tick
			if namespace, name := names.Split(batch[0]); len(batch) == 1 {
				spec = runner.Watching(w.tick, w.policy.Spec.Instances.TypeRef, namespace, name)
			}
			for _, key := range batch {
				delete(w.due, key)
			}
			result, err := w.operate(ctx, spec)
			if err != nil {
				return err
			}
			for _, key := range batch {
				if at, flying := w.due[key]; flying && !at.After(w.now) && (len(result.Writes) == 0 || pass >= runner.MaxTicks) {
					w.due[key] = w.now.Add(time.Minute)
				}
			}
		}
	}
}

// operate runs one Operation, applies its writes, and lets the stand-ins answer.
func (w *simulator) operate(ctx context.Context, spec opsv1alpha1.OperationSpec) (*runner.Result, error) {
	result, err := w.Run(ctx, spec)
	if err != nil {
		return nil, err
	}
	p := w.local.Plan
	if p.Standstill != nil {
		return nil, errors.New(p.Standstill.Message)
	}
	for _, write := range result.Writes {
		if cluster.TypeOf(write) == cluster.Event {
			continue
		}
		if err := w.Store.Apply(write); err != nil {
			return nil, err
		}
	}
	for _, item := range p.Items {
		if slices.ContainsFunc(item.Writes, func(o *cluster.Object) bool { return cluster.TypeOf(o) != simulatedBackup }) {
			if err := w.reconcile(p, item); err != nil {
				return nil, err
			}
		}
		if run := item.Finished; run != nil && !plan.Is(run.Kind, plan.Routine) {
			w.runs[item.Key()+" "+run.ID] = Run{Instance: item.Key(), Wave: item.Status.Wave, Kind: run.Kind, From: run.From, To: run.To,
				Start: run.StartedAt.UTC(), End: run.FinishedAt.UTC(), Outcome: run.Outcome, RequestedBy: run.RequestedBy}
		}
		w.ended = w.ended || item.Finished != nil
		if _, known := w.due[item.Key()]; !known && item.UID != "" && (item.Status.Run != nil || item.Granted != "") {
			w.due[item.Key()] = w.nextLook(item)
		}
	}
	return result, nil
}
