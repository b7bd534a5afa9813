package forecast

import (
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// smallFleet can afford a tick after each that has written, as a cluster has. A larger one gets those that are known to matter.
const smallFleet = 200

// A wakeUp is when a tick could next decide something new.
type wakeUp struct {
	tick time.Time
	// afterRun is how soon after the end of a run one is needed.
	afterRun time.Duration
	// onOthers is true if one is also needed after each tick of another policy that has written.
	onOthers bool
}

// earliest ignores zero times.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

// slackFor trades minutes for speed in a fleet with so many windows that a tick for each would take too long.
func slackFor(p *plan.Plan) time.Duration {
	windows := map[string]bool{}
	for _, item := range p.Items {
		windows[item.Facts.Window.Value] = true
	}
	if len(windows)*len(p.Items) < 50_000 {
		return 0
	}
	return time.Hour
}

// onTick is the first time from t on at which a tick runs. Only a tick notices that time has passed.
func (s *simulator) onTick(t time.Time) time.Time {
	return s.from.Add((t.Sub(s.from) + s.gap - 1).Truncate(s.gap))
}

// affordsTick is true where a tick of a small fleet would move a run, and so also do what only a tick does at its end.
func (s *simulator) affordsTick() bool {
	due := earliest(slices.Collect(maps.Values(s.due))...)
	return len(s.start.Items) <= smallFleet && s.onTick(s.now).Equal(s.now) && !due.IsZero() && !due.After(s.now)
}

// nextLook is when a run in flight can take its next step. One that has just got its slot starts with the next tick.
func (s *simulator) nextLook(item *plan.Item) time.Time {
	run := item.Status.Run
	switch answer := s.answers[item.Key()]; {
	case run == nil:
		return s.now.Add(s.gap)
	case item.Moved, run.Phase == v1alpha1.PhaseApplying && run.WrittenAt == nil:
	case answer.After(s.now):
		return answer
	case run.HealthySince != nil:
		return plan.Latest(s.now, s.onTick(run.HealthySince.Add(s.policy.Verify.StableFor)))
	case len(item.Writes) == 0 && failsCheck(item) && run.Phase == v1alpha1.PhaseVerifying:
		return s.onTick(run.Deadline.Time)
	}
	return s.now
}

// awaitsTick is true of an instance about which the next tick has more to say, although nothing else happens.
func awaitsTick(item *plan.Item) bool {
	return item.Status.Reason == v1alpha1.ReasonQueued && item.Granted == "" || item.NeedsPin() && len(item.Writes) > 0
}

func (s *simulator) wakeUp(p *plan.Plan, result *runner.Result) wakeUp {
	// Only CEL can change its mind at a time that is not written anywhere.
	next := wakeUp{tick: s.now.Add(24 * time.Hour), afterRun: max(s.slack, s.gap)}
	at := func(t time.Time) {
		if t.After(s.now) {
			next.tick = earliest(next.tick, t)
		}
	}
	// An instance that comes due waits one tick for its query, unless the ticks send that anyway.
	comesDue := func(t time.Time) {
		watched := func(item *plan.Item) bool { return item.Status.Run != nil || item.Watched(t) }
		if t.After(s.now) && t.Before(next.tick) && len(s.real.Verify.MetricChecks) > 0 && !slices.ContainsFunc(p.Items, watched) {
			t = t.Add(s.gap)
		}
		at(t)
	}
	report.Timers(p, s.policy, comesDue)
	at(s.nextRehearsalStep(p))
	at(s.nextOpening(p))
	s.sharingTimers(p, at)
	next.onOthers = slices.ContainsFunc(p.Items, waitsForOthers)
	unfinished := len(p.Items) <= smallFleet || result.Output.Deferred > 0
	var waiting []*plan.Item
	for _, item := range p.Items {
		window := item.Status.NextWindow
		unfinished = unfinished || item.Granted != "" || awaitsTick(item) || item.Moved && item.Status.Run == nil
		if item.ShownHold != nil && item.ShownHold.WaitsFor == plan.NextTick || s.slack > 0 && len(s.due) > 0 && item.Unadmitted && window == nil {
			next.afterRun = s.gap
		}
		if window != nil && window.After(s.now) && !item.Unadmitted && health.Is(plan.Healthy, item, health.BeforeRun) {
			waiting = append(waiting, item)
		}
	}
	if unfinished && len(result.Writes) > 0 {
		at(s.now.Add(s.gap))
	}
	comesDue(s.nextWindow(p, waiting))
	next.tick = s.onTick(next.tick)
	return next
}

// nextWindow is the last opening of a window by which no instance has waited longer than the slack, or lost its turn.
func (s *simulator) nextWindow(p *plan.Plan, waiting []*plan.Item) time.Time {
	if len(waiting) == 0 {
		return time.Time{}
	}
	slices.SortFunc(waiting, func(a, b *plan.Item) int { return a.Status.NextWindow.Compare(b.Status.NextWindow.Time) })
	first := waiting[0].Status.NextWindow.Time
	chosen, latest, timetables := first, first.Add(s.slack), gate.NewTimetables(p, s.policy)
	for _, item := range waiting {
		opens := item.Status.NextWindow.Time
		if s.slack == 0 || opens.After(latest) {
			break
		}
		timetable := timetables.Of(item)
		untilWrite := s.pace.before(item, &v1alpha1.Run{RunSummary: v1alpha1.RunSummary{To: v1alpha1.Values{Version: item.Status.Version.Target}}})
		if _, frozen := timetable.Frozen(opens); frozen {
			break
		}
		if end, _ := timetable.Open(opens); !end.IsZero() {
			latest = earliest(latest, end.Add(-max(timetable.MinRemaining, untilWrite)-2*s.gap))
		}
		for _, freeze := range timetable.Freezes {
			if freeze.Start.After(opens) {
				latest = earliest(latest, freeze.Start.Add(-untilWrite-2*s.gap))
			}
		}
		chosen = opens
	}
	s.coarse = s.coarse || chosen.After(first)
	return chosen
}
