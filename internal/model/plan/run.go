package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	// ApplyTimeout is how long a write to an instance may take to land.
	ApplyTimeout = 15 * time.Minute
	// MaxGap between ticks leaves a run one tick to write and one to see its write, within ApplyTimeout.
	MaxGap = ApplyTimeout / 3
	// LateWriteGrace is the time that Crossplane gives an Operation, so no write lands later.
	LateWriteGrace = 2 * time.Minute

	// RevertWithin is how long after a run the old value counts as its revert.
	RevertWithin = 24 * time.Hour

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

// A Topic is what a remark is about.
type Topic uint8

// The topics, the least pressing first.
const (
	AboutRestoreDrill Topic = iota
	AboutScheduledBackup
	AboutDeprecation
	AboutUpkeep
	AboutExposure
	// AboutNextChange is why the instance's next change will come, or will not, as its tenant expects.
	AboutNextChange
)

// AddRemark offers a remark for the message of an idle instance, which has room for one.
// The most pressing topic wins, and within a topic the last remark. An empty one is none.
func (i *Item) AddRemark(topic Topic, remark string) {
	if remark != "" && topic >= i.RemarkTopic {
		i.Remark, i.RemarkTopic = remark, topic
	}
}

// Block keeps a target off this instance until someone clears it.
func (i *Item) Block(entry v1alpha1.BlockedTarget) {
	blocked := append(slices.DeleteFunc(i.Status.Blocked, func(b v1alpha1.BlockedTarget) bool { return b.Target == entry.Target }), entry)
	i.Status.Blocked = blocked[max(0, len(blocked)-maxBlocked):]
}

// Expected is what a run's last write sets.
func Expected(run *v1alpha1.Run) v1alpha1.Values {
	if run.Phase == v1alpha1.PhaseRollingBack {
		return WayBack(run.From, run.To)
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
