// Package forecast runs the real steps forward on a fake clock, in a world where nothing unforeseen happens.
package forecast

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// MaxSpan is the longest forecast.
const MaxSpan = 366 * 24 * time.Hour

// Options are the question.
type Options struct {
	For time.Duration
	// Release lists versions that appear at the start, and Fail targets that never pass verification.
	Release, Fail []string
	// Approve assumes that each approval is given as soon as it is needed.
	Approve bool
	Takes   Durations
}

// A Forecast is the answer for one policy.
type Forecast struct {
	Policy string    `json:"policy"`
	From   time.Time `json:"from"`
	Until  time.Time `json:"until"`
	// Ends is when the last run ends, apart from the later turns of tasks. It is unset if there is none, or if some instances come Later.
	Ends *time.Time `json:"ends,omitempty"`
	// Zone is the policy's.
	Zone string `json:"timeZone"`
	Summary
	// Runs are in the order of their start.
	Runs []Run `json:"runs"`
	// Routes are those of the instances that need more than one upgrade, also past Until. They leave out what --release adds.
	Routes []Route `json:"routes,omitempty"`
	// Later lists the instances whose turn comes after Until, and Never those that wait for a person.
	Later       []Unfinished `json:"later"`
	Never       []Unfinished `json:"never"`
	Assumptions []string     `json:"assumptions"`
}

// A Run is one that is foreseen.
type Run struct {
	Instance    string           `json:"instance"`
	Wave        string           `json:"wave,omitempty"`
	Kind        v1alpha1.RunKind `json:"kind"`
	From        v1alpha1.Values  `json:"from"`
	To          v1alpha1.Values  `json:"to"`
	Start       time.Time        `json:"start"`
	End         time.Time        `json:"end"`
	Outcome     v1alpha1.Outcome `json:"outcome"`
	RequestedBy string           `json:"requestedBy"`
}

// An Unfinished instance is not up to date at the end, or would not be kept so.
type Unfinished struct {
	Instance string          `json:"instance"`
	Wave     string          `json:"wave,omitempty"`
	Reason   v1alpha1.Reason `json:"reason,omitempty"`
	Message  string          `json:"message"`
}

// Make forecasts a policy from a plan of it, which function has made on r's store. The store stays as it is.
func Make(ctx context.Context, function *functions.Function, r runner.Runner, pol *policy.Policy, start *plan.Plan, o Options) (*Forecast, error) {
	return Ahead{}.Make(ctx, function, r, pol, start, o)
}

// Ahead has the policies that have been simulated beside another, so that those which take turns are simulated only once.
// It is for one store that stays as it is, and for options that differ at most in For.
type Ahead map[string]*simulator

// Make is the package's Make.
func (a Ahead) Make(
	ctx context.Context, function *functions.Function, r runner.Runner, pol *policy.Policy, start *plan.Plan, o Options,
) (f *Forecast, err error) {
	if err := o.Takes.check(pol); err != nil {
		return nil, err
	}
	own := a[pol.Name]
	if delete(a, pol.Name); own == nil || !own.now.Equal(start.Now.Add(o.For)) {
		own, err = a.simulate(ctx, function, r, pol, start, o)
	}
	if err == nil {
		f, err = own.forecast(ctx, o)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot simulate policy %s: %w", pol.Name, err)
	}
	return f, nil
}

func (a Ahead) simulate(
	ctx context.Context, function *functions.Function, r runner.Runner, pol *policy.Policy, start *plan.Plan, o Options,
) (*simulator, error) {
	w, err := newWorld(ctx, function, r, pol, start, o)
	if err != nil {
		return nil, err
	}
	if err := w.live(ctx, start.Now.Add(o.For)); err != nil {
		return nil, err
	}
	// What is assumed only of the policy in question must not reach the forecasts of the others.
	if !pol.Observe && len(o.Release)+len(o.Fail) == 0 {
		for _, other := range w.simulators[1:] {
			a[other.real.Name] = other
		}
	}
	return w.simulators[0], nil
}

// forecast is for a world that has lived to the end.
func (s *simulator) forecast(ctx context.Context, o Options) (*Forecast, error) {
	pol, start := s.real, s.start
	f := &Forecast{Policy: pol.Name, Zone: pol.Zone.String(), From: start.Now, Until: start.Now.Add(o.For),
		Runs: []Run{}, Later: []Unfinished{}, Never: []Unfinished{}}
	last, err := s.conclude(ctx)
	if err != nil {
		return nil, err
	}
	f.Runs = slices.AppendSeq(f.Runs, maps.Values(s.runs))
	slices.SortFunc(f.Runs, func(a, b Run) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Instance, b.Instance), a.End.Compare(b.End))
	})
	f.Routes = Routes(start, pol)
	f.sortOut(last, s.policy)
	f.nameRealCauses(start)
	if len(f.Runs) > 0 && len(f.Later) == 0 {
		f.Ends = new(slices.MaxFunc(withoutRepeats(f.Runs), func(a, b Run) int { return a.End.Compare(b.End) }).End)
	}
	f.sumUp(pol, s.approvals)
	f.Assumptions = s.assumptions(o)
	return f, nil
}

// sortOut divides the instances that are left into those that time will move, and those that it will not.
func (f *Forecast) sortOut(p *plan.Plan, pol *policy.Policy) {
	assessor := assess.New(p, pol)
	waveOf := func(item *plan.Item) int {
		return slices.IndexFunc(pol.Rollout.Waves, func(w policy.Wave) bool { return w.Name == item.Status.Wave })
	}
	items := slices.Clone(p.Items)
	slices.SortFunc(items, func(a, b *plan.Item) int {
		return cmp.Or(cmp.Compare(waveOf(a), waveOf(b)), cmp.Compare(a.Key(), b.Key()))
	})
	moving := map[string]bool{}
	for _, t := range p.Fleet.Status.Targets {
		moving[t.Target] = slices.ContainsFunc(t.Waves, func(w v1alpha1.WaveStatus) bool { return w.SoakingSince != nil && !w.Soaked && w.Pending == "" }) ||
			slices.ContainsFunc(t.Canaries, func(c v1alpha1.Canary) bool { return !c.Soaked }) && p.Fleet.Status.Reason != v1alpha1.ReasonRolloutStalled
	}
	// firstMoving is the first wave with a member that time will move. It may be on its way to a lower hop of a path.
	firstMoving := len(pol.Rollout.Waves)
	for _, item := range items {
		s := item.Status
		// What the policy rules out on purpose is no gap in the maintenance.
		current := s.Phase == v1alpha1.PhaseUpToDate && (s.Reason == "" || s.Reason == v1alpha1.ReasonNewerRuledOut)
		if item.Facts.Unselected || current || s.Reason == v1alpha1.ReasonRequestLapsed {
			continue
		}
		order, holds := assessor.Next(item)
		entry := Unfinished{Instance: item.Key(), Wave: s.Wave, Reason: s.Reason, Message: s.Message}
		at := slices.IndexFunc(holds, func(h plan.Hold) bool {
			switch waitsFor := h.WaitsFor; {
			case h.Is(v1alpha1.ReasonWindowClosed):
				return assessor.Earliest(item, order) == nil
			case h.Is(v1alpha1.ReasonSuspended) && pol.MaxDeferral > 0 && item.Behind():
				return false
			case waitsFor == plan.Rollout:
				return !moving[order.To.Version] && !moving[order.To.Revision] && (!hasPath(pol) || firstMoving >= waveOf(item))
			default:
				return h.NeedsPerson()
			}
		})
		switch {
		case at >= 0 && s.Run == nil:
			if s.Failure == nil {
				entry.Reason, entry.Message = holds[at].Reason, holds[at].Message
			}
			f.Never = append(f.Never, entry)
		case item.Wants() && !onlyRepeats(item) || item.ShownHold.Is(v1alpha1.ReasonTooYoung):
			// Without a minimum age, only a version that --release has put in the future is too young.
			if young := item.ShownHold; young.Is(v1alpha1.ReasonTooYoung) && young.Target.Version != "" && pol.Version.MinimumAge == 0 {
				entry.Message = young.Target.Version + " appears at " + text.Time(young.Until)
			}
			f.Later, firstMoving = append(f.Later, entry), min(firstMoving, waveOf(item))
			for _, name := range plan.Targets(order.To) {
				moving[name] = true
			}
		}
	}
}

// nameRealCauses says what is wrong with an instance now, where the forecast knows only that it stays so.
func (f *Forecast) nameRealCauses(start *plan.Plan) {
	causes := map[string]string{}
	for _, item := range start.Items {
		causes[item.Key()] = health.Of(item, health.BeforeRun).Message
	}
	for _, all := range [][]Unfinished{f.Later, f.Never} {
		for i, u := range all {
			if u.Reason == v1alpha1.ReasonUnhealthy && strings.Contains(u.Message, standInCheck) {
				all[i].Message = cmp.Or(causes[u.Instance], u.Message)
			}
		}
	}
}

// Narrow takes out the rows of other instances. Ends stays that of the whole rollout.
func (f *Forecast) Narrow(keep func(instance string) bool) {
	other := func(u Unfinished) bool { return !keep(u.Instance) }
	f.Runs = slices.DeleteFunc(f.Runs, func(r Run) bool { return !keep(r.Instance) })
	for i := range f.Routes {
		f.Routes[i].Instances = slices.DeleteFunc(f.Routes[i].Instances, func(key string) bool { return !keep(key) })
	}
	f.Routes = slices.DeleteFunc(f.Routes, func(r Route) bool { return len(r.Instances) == 0 })
	f.Stragglers = slices.DeleteFunc(f.Stragglers, func(key string) bool { return !keep(key) })
	f.Later, f.Never = slices.DeleteFunc(f.Later, other), slices.DeleteFunc(f.Never, other)
}
