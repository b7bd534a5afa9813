package plan

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

const (
	// ApplyTimeout is how long a write to an instance may take to land.
	ApplyTimeout = 15 * time.Minute
	// LateWriteGrace is the time that Crossplane gives an Operation, so no write lands later.
	LateWriteGrace = 2 * time.Minute

	// ResendAfter gives a cache time to show a new object, so that its create is not sent twice.
	ResendAfter = 5 * time.Second

	// MaxHistory is the number of runs that a record keeps.
	MaxHistory = 10

	maxBlocked = 20
)

// A Direction is the purpose of a write to an instance, as its stamp tells it.
type Direction string

// The directions.
const (
	Forward Direction = "forward"
	Back    Direction = "back"
	Stop    Direction = "stop"
	Start   Direction = "start"
)

// DirectionOf is that of the write in the phase Applying.
func DirectionOf(kind v1alpha1.RunKind) Direction {
	if kind == v1alpha1.RunRollback {
		return Back
	}
	return Forward
}

// Adopted is the stamp of the write that pins an instance, which belongs to no run.
const Adopted = "adopted"

// StampOf is the value of the last-write annotation.
func StampOf(run *v1alpha1.Run, d Direction) string { return run.ID + "/" + string(d) }

// ParseStamp undoes StampOf. The run is empty if the value is no run's stamp.
func ParseStamp(stamp string) (run string, d Direction) {
	run, direction, _ := strings.Cut(stamp, "/")
	if d = Direction(direction); !slices.Contains([]Direction{Forward, Back, Stop, Start}, d) {
		return "", ""
	}
	return run, d
}

// Stamped tells whether the last write to the instance was this one of its run.
func (i *Item) Stamped(d Direction) bool { return i.Facts.Stamp == StampOf(i.Status.Run, d) }

// SetMessage words what the run in flight is doing, or why an idle instance waits.
func (i *Item) SetMessage(reason v1alpha1.Reason, message string) {
	i.Status.Reason, i.Status.Message = reason, text.Clip(message, text.MaxMessage)
}

// Send queues the create of a Job or a restore, unless that was done a moment ago.
func (i *Item) Send(object *unstructured.Unstructured, now time.Time) {
	run := i.Status.Run
	if sent := run.Sent; sent == nil || sent.Name != object.GetName() {
		run.Sent = &v1alpha1.Sent{Name: object.GetName(), At: metav1.NewTime(now)}
	} else if now.Sub(sent.At.Time) < ResendAfter {
		return
	}
	i.Writes = append(i.Writes, object)
}

// Enter moves the run to a phase, which is its one step of this Operation.
func (i *Item) Enter(phase v1alpha1.Phase, now time.Time, timeout time.Duration) {
	run := i.Status.Run
	run.Phase, run.PhaseSince, run.Deadline = phase, metav1.NewTime(now), metav1.NewTime(now.Add(timeout))
	if n := len(run.Phases); n == 0 || run.Phases[n-1].Phase != phase {
		run.Phases = append(run.Phases, v1alpha1.PhaseStart{Phase: phase, At: run.PhaseSince})
	}
	run.HealthySince, run.Attempt, run.CalledOff, run.SmokeTested = nil, nil, nil, false
	if phase != v1alpha1.PhaseVerifying {
		run.EvidenceFrom = run.PhaseSince
	}
	i.SetMessage("", "")
	i.Moved = true
}

// Late tells whether the run's phase has reached its deadline.
func (i *Item) Late(now time.Time) bool { return !now.Before(i.Status.Run.Deadline.Time) }

// Finish ends the run and moves it to the history.
func (i *Item) Finish(outcome v1alpha1.Outcome, now time.Time, message string) {
	run := i.Status.Run
	message = text.Clip(message, text.MaxMessage)
	i.Finished = &v1alpha1.PastRun{RunSummary: run.RunSummary, FinishedAt: metav1.NewTime(now), Outcome: outcome, Message: message}
	i.Status.Run, i.Moved = nil, true
	i.SetMessage("", "")

	calm := outcome == v1alpha1.OutcomeSucceeded || outcome == v1alpha1.OutcomeCancelled
	if run.Kind != v1alpha1.RunBackup || !calm {
		i.AddEvent(Event{Kind: newsOf(run.Kind, outcome), Reason: "Maintenance" + string(outcome), Target: Describe(run.To), Message: message, Warning: !calm})
	}
	if outcome == v1alpha1.OutcomeCancelled {
		return
	}
	i.Orders = slices.DeleteFunc(i.Orders, func(o Order) bool { return o.By == run.RequestedBy })
	if request := i.Status.Request; request != nil && run.RequestedBy == v1alpha1.ByAnnotation && version.Matches(request.Version, run.To.Version) {
		request.State, request.Message = v1alpha1.RequestFinished, "the run ended as "+string(outcome)
	}
	if served := i.Record.Requests[run.RequestedBy]; served != nil {
		served.Outcome = outcome
	}
}

// GiveUp ends a run that changed nothing. The next attempt waits for a new window.
func (i *Item) GiveUp(outcome v1alpha1.Outcome, reason v1alpha1.Reason, now time.Time, message string) {
	setback := &v1alpha1.Setback{At: metav1.NewTime(now), Reason: reason, Message: text.Clip(message, text.MaxMessage)}
	switch i.Status.Run.Kind {
	case v1alpha1.RunBackup:
		i.Status.BackupSetback = setback
	case v1alpha1.RunUpgrade:
		i.Status.Setback = setback
		i.Wait(v1alpha1.GateWindow, reason, setback.Message)
	}
	i.Finish(outcome, now, message)
}

// Fail ends the run in the phase Failed, where a person must act. Advise says what to do, given the failure on the item.
func (i *Item) Fail(failure v1alpha1.Failure, now time.Time, advise func() string) {
	failure.At, failure.Cause = metav1.NewTime(now), text.Clip(failure.Cause, text.MaxMessage)
	i.Status.Failure, i.Record.Failed = &failure, NewFailedRun(i.Status.Run.RunSummary, i.Record.Failed)
	failure.Message = advise()
	i.Finish(v1alpha1.OutcomeFailed, now, failure.Message)
}

// Unblock lets the instance have the targets in v again.
func (i *Item) Unblock(v v1alpha1.Values) {
	i.Status.Blocked = slices.DeleteFunc(i.Status.Blocked, func(b v1alpha1.BlockedTarget) bool { return slices.Contains(Targets(v), b.Target) })
}

// Block keeps the targets in v off this instance until someone clears them.
func (i *Item) Block(v v1alpha1.Values, reason v1alpha1.Reason, now time.Time) {
	for _, target := range Targets(v) {
		blocked := slices.DeleteFunc(i.Status.Blocked, func(b v1alpha1.BlockedTarget) bool { return b.Target == target })
		blocked = append(blocked, v1alpha1.BlockedTarget{Target: target, At: metav1.NewTime(now), Reason: reason})
		i.Status.Blocked = blocked[max(0, len(blocked)-maxBlocked):]
	}
}

// Expected is what a run's last write sets.
func Expected(run *v1alpha1.Run) v1alpha1.Values {
	if run.Phase == v1alpha1.PhaseRollingBack {
		return run.From
	}
	return run.To
}

// A Span is the time that a run spent in one phase.
type Span struct {
	Phase       v1alpha1.Phase
	From, Until time.Time
}

// Spans divides a run, up to its end, into its phases.
func Spans(run v1alpha1.RunSummary, end time.Time) []Span {
	spans := make([]Span, len(run.Phases))
	for i, start := range slices.Backward(run.Phases) {
		spans[i], end = Span{Phase: start.Phase, From: start.At.Time, Until: end}, start.At.Time
	}
	return spans
}
