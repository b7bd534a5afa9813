package summary

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// next lists what is in flight, what waits and what is soon due, by the record's own dates.
func next(s *v1alpha1.RecordStatus, failures []fact, now time.Time) []fact {
	var running Topic
	if run := s.Run; run != nil && run.CalledOff == nil && !plan.Is(run.Kind, plan.Routine) {
		running = topicOf(run.Kind, run.To)
	}
	all := waiting(s, running)
	// The reason of a record that has a run is about that run.
	if s.Run == nil && s.Reason != "" && s.Phase != v1alpha1.PhaseUpToDate {
		all = held(s, all, failures)
	}
	if running.Kind != "" {
		running.Reason = reasonInFlight
		all = append(all, fact{Topic: running})
	}
	for _, task := range s.Tasks {
		if task.DueSince == nil && task.NextTurn != nil && task.NextTurn.Sub(now) <= lookAhead {
			topic := Topic{Kind: v1alpha1.RunTask, Target: word(task.Name), Reason: reasonNextTurn}
			all = append(all, fact{topic, plan.TimeOf(plan.TaskStart(s, task))})
		}
	}
	return all
}

func waiting(s *v1alpha1.RecordStatus, running Topic) (all []fact) {
	release := v1alpha1.Values{Version: s.Version.Target, Revision: s.Revision.Target}
	if release != (v1alpha1.Values{}) && !plan.KindOf(running.Kind).MovesRelease {
		all = append(all, fact{topicOf(v1alpha1.RunUpgrade, release), plan.TimeOf(s.NotBefore)})
	}
	for _, setting := range s.Pending {
		if setting.Reason == "" && running.Kind != v1alpha1.RunReconfigure {
			all = append(all, fact{Topic{Kind: v1alpha1.RunReconfigure, Target: word(setting.Name)}, plan.TimeOf(setting.NotBefore)})
		}
	}
	for _, task := range s.Tasks {
		if topic := (Topic{Kind: v1alpha1.RunTask, Target: word(task.Name)}); task.DueSince != nil && topic != running {
			all = append(all, fact{topic, plan.TimeOf(task.NotBefore)})
		}
	}
	return all
}

// held gives the record's one reason to what waits. Where it may be about only a part of that, the reason gets a line to itself.
// So it does where nothing waits: a source that is down hides the target, which is not the same as having none.
func held(s *v1alpha1.RecordStatus, waits, failures []fact) []fact {
	reason, freeze := word(s.Reason), ""
	if s.Freeze != nil {
		freeze = text.Clip(plan.DescribeFreeze(*s.Freeze), text.MaxMessage)
	}
	holdsAll := s.Phase != v1alpha1.PhaseWaiting || (&plan.Hold{Reason: s.Reason}).Timing()
	ofOther := slices.ContainsFunc(failures, func(f fact) bool {
		return f.Reason == reason && f.Kind != "" && len(waits) > 0 && f.Target != waits[0].Target
	})
	switch {
	case len(waits) > 0 && holdsAll, len(waits) == 1 && !ofOther:
		for i := range waits {
			waits[i].Reason, waits[i].Freeze = reason, freeze
		}
	case !hasReason(failures, s.Reason):
		waits = append(waits, fact{Topic: Topic{Reason: reason, Freeze: freeze}})
	}
	return waits
}
