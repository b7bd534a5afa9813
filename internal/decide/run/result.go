package run

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A result is what a stage has decided. The zero result stays in the stage.
type result struct {
	// start is a new run.
	start *v1alpha1.Run
	// done names a stage that is finished. The run goes on along its route, and has succeeded at the end of it.
	done Stage
	// to is a stage to enter.
	to  Stage
	end *v1alpha1.Ending
	// rehearsed ends a rehearsal. It has only the outcome and the cause, and no outcome if the rehearsal is called off.
	rehearsed *v1alpha1.PastRehearsal
}

var stay = result{}

func begin(run *v1alpha1.Run, first Stage) result { return result{start: run, to: first} }
func done(finished Stage) result                  { return result{done: finished} }
func divert(to Stage) result                      { return result{to: to} }

func finish(outcome v1alpha1.Outcome, message string) result {
	return result{end: &v1alpha1.Ending{Outcome: outcome, Message: message}}
}

func finishHealthy(outcome v1alpha1.Outcome, message string) result {
	return result{end: &v1alpha1.Ending{Outcome: outcome, Message: message, Healthy: true}}
}

// cancel ends a run that has changed nothing, and that may start again at once unless a hook has run.
func cancel(why string) result {
	return finish(v1alpha1.OutcomeCancelled, "called off before any change: "+why)
}

// giveUp ends a run that has changed nothing. The next attempt waits for a new window.
func giveUp(outcome v1alpha1.Outcome, reason v1alpha1.Reason, message string) result {
	return result{end: &v1alpha1.Ending{Outcome: outcome, Message: message, Setback: reason}}
}

// fail ends a run in the phase Failed, where a person must act.
func fail(failure v1alpha1.Failure) result {
	return result{end: &v1alpha1.Ending{Outcome: v1alpha1.OutcomeFailed, Failure: &failure}}
}

// apply is the only code that starts a run, changes the stage of a run or a rehearsal, or gives one its result.
func (d *driver) apply(r result) {
	if r.start != nil {
		d.run, d.item.Status.Run = r.start, r.start
		d.run.StartedAt, d.run.SharedGroups = *d.Plan.Time(), d.item.SharedGroupsOf(d.run.Kind)
		if d.run.To.Version != "" {
			d.run.Field = d.Policy.VersionField()
		}
	}
	if r.done != "" {
		r = divert(after(r.done, d.Policy, d.run))
		if r.to == "" {
			r = rulesOf(d.run.Kind).succeed(d)
		}
	}
	// A Before hook may be what has called the run off, and Finally lifts that again, so the run is not repeated at once.
	if r.end != nil && r.end.Outcome == v1alpha1.OutcomeCancelled && d.run.NeedsFinally {
		r.end.Setback = v1alpha1.ReasonCancelled
	}
	switch {
	case r.rehearsed != nil:
		d.endRehearsal(*r.rehearsed)
	case r.to != "":
		d.enter(stageNamed(r.to))
	case r.end != nil && d.run.NeedsFinally && d.run.Ending == nil && d.Policy.HasHooks(policy.Finally) && !d.item.Gone():
		r.end.At, r.end.Message = *d.Plan.Time(), text.Clip(r.end.Message, text.MaxMessage)
		d.run.Ending, d.run.CalledOff = r.end, nil
		d.enter(stageNamed(FinallyHooks))
	case r.end != nil:
		(&ending{d, *r.end}).record()
	}
	if original := d.original; original != nil {
		original.Writes, original.Status.Quotes = append(original.Writes, d.item.Writes...), d.item.Status.Quotes
		original.Moved = original.Moved || d.item.Moved
	}
}

func (d *driver) enter(s *stage) {
	run, now := d.run, *d.Plan.Time()
	d.item.Moved = true
	// A hook that is still running when its run ends keeps its own deadline.
	if runningHook(d.run) == nil {
		run.Deadline = metav1.NewTime(now.Add(s.timeout(d.Policy)))
	}
	if !s.sharesPhase {
		run.Phase, run.PhaseSince = s.phase, now
		if n := len(run.Phases); n == 0 || run.Phases[n-1].Phase != s.phase {
			run.Phases = append(run.Phases, v1alpha1.PhaseStart{Phase: s.phase, At: now})
		}
		run.HealthySince, run.Attempt, run.CalledOff, run.SmokeTested = nil, nil, nil, false
		run.InOutage, run.Outages, run.SmokeTestStarted = false, 0, false
		if s.phase != v1alpha1.PhaseVerifying {
			run.EvidenceFrom, run.Evidence.ArrivedAt = now, nil
		}
		d.item.SetMessage("", "")
	}
	if s.mark != nil {
		s.mark(d)
	}
	run.Stage = ""
	if d.rehearsal != nil {
		d.rehearsal.Step, run.Sent = s.rehearsal, nil
	} else if StageOf(d.Policy, run) != s.name {
		run.Stage = string(s.name)
	}
}

// block keeps the targets or the settings in v off this instance until someone clears them.
func (d *driver) block(v v1alpha1.Values, reason v1alpha1.Reason) {
	d.blockSettings(v.Settings, reason)
	for _, name := range plan.Targets(v) {
		d.item.Block(v1alpha1.BlockedTarget{Target: name, At: *d.Plan.Time(), Reason: reason})
	}
}

func addNote(run *v1alpha1.Run, note string) {
	if !strings.Contains(run.Note, note) {
		run.Note = strings.TrimPrefix(run.Note+"; "+note, "; ")
	}
}

// unchanged is the message of a run that gives up before its write.
func (d *driver) unchanged(why string) string {
	return advice.InWords(text.Sentences(why, "the instance was not changed"),
		advice.Offer{Purpose: "have it tried again sooner", Command: advice.Retry(d.Policy, d.item)})
}

func (d *driver) tellStarted(message string) {
	d.item.AddEvent(plan.Event{Kind: v1alpha1.NewsStarted, Reason: "MaintenanceStarted", Target: plan.Describe(d.run.To), Message: message})
}
