package forecast

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A wakeUp is when a tick could next decide something new.
type wakeUp struct {
	tick time.Time
	// afterRun is how soon after the end of a run one is needed.
	afterRun time.Duration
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

// nextLook is when a run in flight can take its next step.
func (w *simulator) nextLook(item *plan.Item) time.Time {
	run := item.Status.Run
	switch {
	case run == nil:
	case run.HealthySince != nil:
		return run.HealthySince.Add(w.policy.Verify.StableFor)
	case run.Attempt != nil && run.Attempt.SentAt != nil:
		return earliest(run.Attempt.SentAt.Add(*w.options.BackupTakes), run.Deadline.Time)
	case !item.Moved && len(item.Writes) == 0 && failsCheck(item) && run.Phase == v1alpha1.PhaseVerifying:
		return run.Deadline.Time
	}
	return w.now
}

func (w *simulator) wakeUp(p *plan.Plan) wakeUp {
	// Only CEL can change its mind at a time that is not written anywhere.
	next := wakeUp{tick: w.now.Add(24 * time.Hour), afterRun: max(w.slack, time.Minute)}
	at := func(t time.Time) {
		if t.After(w.now) {
			next.tick = earliest(next.tick, t)
		}
	}
	report.Timers(p, w.policy, at)
	var waiting []*plan.Item
	for _, item := range p.Items {
		s := item.Status
		if item.ShownHold != nil && item.ShownHold.WaitsFor == plan.NextTick || w.slack > 0 && len(w.due) > 0 && item.Unadmitted && s.NextWindow == nil {
			next.afterRun = time.Minute
		}
		if s.NextWindow != nil && s.NextWindow.After(w.now) && !item.Unadmitted && health.Is(plan.Healthy, item, health.BeforeRun) {
			waiting = append(waiting, item)
		}
	}
	at(w.nextWindow(p, waiting))
	return next
}

// nextWindow is the last opening of a window by which no instance has waited longer than the slack, or lost its turn.
func (w *simulator) nextWindow(p *plan.Plan, waiting []*plan.Item) time.Time {
	if len(waiting) == 0 {
		return time.Time{}
	}
	slices.SortFunc(waiting, func(a, b *plan.Item) int { return a.Status.NextWindow.Compare(b.Status.NextWindow.Time) })
	first := waiting[0].Status.NextWindow.Time
	chosen, latest, calendars := first, first.Add(w.slack), gate.NewCalendars(w.policy, p.Now)
	for _, item := range waiting {
		opens := item.Status.NextWindow.Time
		if w.slack == 0 || opens.After(latest) {
			break
		}
		calendar := calendars.Of(item)
		if _, frozen := calendar.Frozen(opens); frozen {
			break
		}
		if end, _ := calendar.Open(opens); !end.IsZero() {
			latest = earliest(latest, end.Add(-max(calendar.MinRemaining, *w.options.BackupTakes)-time.Minute))
		}
		for _, freeze := range calendar.Freezes {
			if freeze.Start.After(opens) {
				latest = earliest(latest, freeze.Start.Add(-*w.options.BackupTakes-time.Minute))
			}
		}
		chosen = opens
	}
	w.coarse = w.coarse || chosen.After(first)
	return chosen
}
