package report

import (
	"cmp"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// IdleUntil is until when ticks have nothing to do, as far as a finished tick can tell. It is zero if the next one may have.
func IdleUntil(p *plan.Plan, pol *policy.Policy, out Output) time.Time {
	fleet := p.Fleet.Status
	work := out.Writes + out.Deferred + len(p.Ledger.FailedWrites) + len(fleet.Slots) + len(fleet.Rehearsals)
	if !p.SkipIdle || p.Standstill != nil || p.Partial() || work > 0 || fleet.Outage.Lasts() || fleet.SourceError+fleet.MetricsError != "" {
		return time.Time{}
	}
	until := p.Now.Add(plan.LongestIdle)
	sooner := func(t time.Time) {
		if t.After(p.Now) && t.Before(until) {
			until = t
		}
	}
	for _, item := range p.Items {
		nextTick := item.ShownHold != nil && item.ShownHold.WaitsFor == plan.NextTick
		// A watch alone does not count: the next full pass finds an instance that has fallen ill in it.
		onTrial := item.Soaking(p.Now) || item.Status.UnhealthySince != nil
		if nextTick || onTrial || item.Status.Run != nil || item.Untouched || item.HeldBy(v1alpha1.GateExternal) {
			return time.Time{}
		}
		sooner(plan.TimeOf(item.Status.NextWindow))
		if request := item.TenantRequest(); request != nil {
			sooner(plan.TimeOf(request.At).Add(-pol.Announce))
		}
	}
	Timers(p, pol, sooner)
	return until
}

// Timers visits the times, apart from windows, at which a tick may decide something new although no object has changed. Some are past.
func Timers(p *plan.Plan, pol *policy.Policy, visit func(time.Time)) {
	at := func(t time.Time, after time.Duration) {
		if !t.IsZero() {
			visit(t.Add(after))
		}
	}
	for _, v := range p.Fleet.Status.Versions {
		at(plan.TimeOf(v.Released), pol.Version.MinimumAge)
	}
	for _, a := range target.NewExposures(p, pol.Version).All() {
		at(a.Published, 0)
	}
	for _, r := range p.Revisions {
		at(r.Created, pol.Revision.MinimumAge)
	}
	for _, t := range p.Fleet.Status.Targets {
		for _, wave := range t.Waves {
			at(plan.TimeOf(wave.SoakingSince), policy.ShortenedSoak(pol.WaveNamed(wave.Name).Soak, &t))
			at(plan.TimeOf(wave.SoakingSince), policy.CanarySoak) // An empty wave passes by then.
		}
		for _, canary := range t.Canaries {
			soak, _ := pol.CanarySoakIn(canary.Wave, &t)
			at(plan.TimeOf(canary.SoakingSince), soak)
		}
	}
	timetables := gate.NewTimetables(p, pol)
	for _, item := range p.Items {
		s := item.Status
		for _, hold := range item.Holds {
			at(hold.Until, 0)
		}
		at(cmp.Or(item.ShownHold, &plan.Hold{}).Until, 0)
		at(plan.TimeOf(s.UnhealthySince), pol.Verify.StableFor)
		at(plan.TimeOf(s.UnhealthySince), pol.Verify.Timeout)
		if s.Failure != nil {
			at(plan.TimeOf(s.Failure.HealthySince), pol.Verify.StableFor)
		}
		for _, announced := range s.Announced {
			if len(item.Orders) > 0 {
				at(announced.At.Time, pol.NoticePeriod) // The record has the time of only one order.
			}
		}
		if s.Request != nil {
			at(plan.TimeOf(s.Request.At), 0)
			// A request that is refused has no stored time, and holds the instance until it lapses.
			if asked, err := schedule.ParseTime(s.Request.Time, pol.Zone); err == nil {
				at(asked, pol.Grace+time.Second)
			}
		}
		if s.DueRequest.Pending() {
			at(plan.TimeOf(s.DueRequest.At), 0)
			at(plan.TimeOf(s.DueRequest.At), pol.Grace+time.Second)
		}
		if rules := pol.Rehearsal; rules != nil && item.Wants() {
			at(plan.TimeOf(s.NextWindow), -rules.ValidFor)
			at(plan.TimeOf(s.NotBefore), -rules.ValidFor)
			for _, past := range s.Rehearsed {
				at(past.At.Time, rules.ValidFor/2)
				at(past.At.Time, rules.ValidFor)
			}
		}
		for _, pending := range s.Pending {
			at(plan.TimeOf(pending.NotBefore), 0)
		}
		for _, task := range s.Tasks {
			at(plan.TimeOf(task.NextTurn), 0)
			at(plan.TimeOf(task.NotBefore), 0)
			at(plan.TimeOf(task.DeferralEndsAt), 0)
		}
		due, lead, _ := timetables.Deferral(item)
		at(due, -lead)
		at(plan.TimeOf(s.DeferralEndsAt), 0)
	}
}
