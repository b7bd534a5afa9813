// Package report turns a finished plan into writes: records, Events and the fleet.
//
// pipeline.go has a pipeline stand still that lacks a step. status.go and objects.go make the record, and conditions.go its conditions
// and the fleet's. news.go and function_news.go store the news. report.go sends all writes, except those that the API server has been
// rejecting. idle.go says until when the next ticks may end early.
package report

import (
	"cmp"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/queue"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// settle words each item's phase, reason and message.
func settle(assessor *assess.Assessor) {
	p, pol, dates := assessor.Plan, assessor.Policy, assess.NewDates(assessor)
	for _, item := range p.Items {
		switch s := &item.Status; {
		case item.Untouched:
			s.Phase, s.Reason = item.Record.Phase, item.Record.Reason
		case s.Run != nil:
			inFlight(item)
			dates.TellUpkeep(item)
			if s.Message == "" {
				item.SetMessage(run.Activity(pol, s.Run))
			}
		default:
			if item.Moved {
				queue.DecideAgain(assessor, item)
			}
			if failure := s.Failure; failure != nil {
				failure.Message = run.WaysOut(pol, assessor.Catalog, item).Message(pol, item)
			}
			dates.TellUpkeep(item)
			idleWithDate(dates, item)
			s.SuspendedSince = cmp.Or(s.SuspendedSince, p.Time())
			if s.Phase != v1alpha1.PhaseSuspended && item.Suspension(nil) == nil {
				s.SuspendedSince = nil
			}
		}
		if !item.Untouched {
			dates.Answer(item)
		}
		if item.Status.Reason != v1alpha1.ReasonFrozen {
			item.Status.Freeze = nil // A freeze must not rewrite the records that show something else.
		}
		offerExplain(pol, item)
	}
	if p.Can.Oversee() && !p.Partial() {
		dates.TellOtherPolicies()
	} else if p.Can.Grant {
		p.Renew()
	}
}

// idleWithDate leaves the date to the tick where a watch cannot see all that it depends on. It stays only if nothing has changed.
func idleWithDate(dates *assess.Dates, item *plan.Item) {
	s, stored := &item.Status, item.Record
	if dates.Sees(item) {
		longerWait := dates.Tell(item)
		idle(item)
		if longerWait != "" {
			item.SetMessage(s.Reason, advice.AddFact(s.Message, longerWait))
		}
		return
	}
	idle(item)
	if s.Reason == stored.Reason && s.Window == stored.Window && !item.Facts.PendingChanged &&
		strings.HasPrefix(stored.Message, advice.Facts(s.Message)) {
		s.Message = stored.Message
	} else {
		s.NotBefore = nil
	}
}

func idle(item *plan.Item) {
	s, shown := &item.Status, item.ShownHold
	if !showsWindow(item) {
		s.NextWindow = nil
	}
	item.AddRemark(plan.AboutRestoreDrill, plan.FailedDrill(s))
	switch {
	case s.Failure != nil && item.Counted():
		s.Phase = v1alpha1.PhaseFailed
		item.SetMessage(s.Failure.Reason, s.Failure.Message)
	case shown != nil:
		s.Phase = cmp.Or(shown.Phase, v1alpha1.PhaseWaiting)
		item.SetMessage(shown.Reason, shown.Message)
		if !strings.Contains(shown.Message, advice.Facts(item.Remark)) { // A watch repeats the stored message, which has the remark.
			item.SetMessage(shown.Reason, advice.AddRemark(shown.Message, item.Remark))
		}
	default:
		s.Phase = v1alpha1.PhaseUpToDate
		item.SetMessage("", item.Remark)
	}
}

// showsWindow is false where the window is open, because the next one would then be "now", and change in every tick.
func showsWindow(item *plan.Item) bool {
	switch shown := item.ShownHold; {
	case shown == nil, item.Status.Failure != nil:
		return false
	case plan.RankOf(shown.Gate) > plan.RankOf(v1alpha1.GateHooks) && plan.RankOf(shown.Gate) < plan.RankOf(v1alpha1.GateNotice):
		// These can be mended before the window, so the record says how much time there is.
		return item.AwaitsWindow()
	default:
		return shown.Gate == v1alpha1.GateWindow || shown.Gate == v1alpha1.GateFreeze || shown.Gate == v1alpha1.GateNotice
	}
}

func inFlight(item *plan.Item) {
	s, run := &item.Status, item.Status.Run
	s.Phase, s.NextWindow, s.NotBefore = run.Phase, nil, nil
	if run.Kind == v1alpha1.RunRollback {
		s.Phase = v1alpha1.PhaseRollingBack
	}
	to := plan.Expected(run)
	if !plan.Is(run.Kind, plan.Foreign) {
		s.Version.Target, s.Revision.Target = cmp.Or(to.Version, s.Version.Target), cmp.Or(to.Revision, s.Revision.Target)
	}
	if off := run.CalledOff; off != nil {
		// The run is kept only in case its write lands late. To people the instance is idle.
		hold := &plan.Hold{Reason: off.Reason, Message: off.Message}
		s.Phase = v1alpha1.PhaseWaiting
		if item.Facts.Unselected {
			s.Phase = v1alpha1.PhaseUnmanaged
		}
		if suspension := item.Suspension(run.SkippedGates); suspension != nil {
			hold, s.Phase = suspension, v1alpha1.PhaseSuspended
		}
		item.SetMessage(hold.Reason, advice.AddFact(hold.Message, text.Sentences("the run is called off",
			"it keeps its slot until "+text.Time(run.Deadline.Time)+", in case a change that was already sent still arrives")))
	}
}

// changed tells whether an item's record must be written.
func changed(item *plan.Item) bool {
	// The record of an instance that has just got a slot is written when its run starts.
	if item.Untouched || item.Granted != "" && len(item.Events) == 0 && item.Facts.ChangedFrom == (v1alpha1.Values{}) {
		return false
	}
	return item.Finished != nil || plan.RecordFingerprint(item.Status) != item.Record.Fingerprint
}

func count(p *plan.Plan) {
	fleet := &p.Fleet.Status
	fleet.Counts, fleet.Reasons = v1alpha1.Counts{}, map[v1alpha1.Reason]int32{}
	for _, item := range p.Items {
		if !item.Counted() {
			continue
		}
		Count(&fleet.Counts, item.Status)
		if reason := item.Status.Reason; reason != "" {
			fleet.Reasons[reason]++
		}
	}
}

// Count adds one instance.
func Count(counts *v1alpha1.Counts, s v1alpha1.RecordStatus) {
	counts.Instances++
	if plan.PassesOver(s) {
		counts.PassingOver++
	}
	switch s.Phase {
	case v1alpha1.PhaseUpToDate:
		counts.UpToDate++
		if s.Reason == v1alpha1.ReasonUnhealthy {
			counts.Unhealthy++
		}
	case v1alpha1.PhaseSuspended:
		counts.Suspended++
	case v1alpha1.PhaseFailed:
		counts.Failed++
	case v1alpha1.PhaseBackingUp, v1alpha1.PhaseApplying, v1alpha1.PhaseVerifying, v1alpha1.PhaseRollingBack, v1alpha1.PhaseRestoring:
		counts.InFlight++
	default:
		counts.Waiting++
	}
}
