package plan

import (
	"fmt"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

const (
	// LargeFleet is the size above which idle ticks end early.
	LargeFleet = 500
	// LongestIdle is the time after which the next tick is a full pass again.
	LongestIdle = 10 * time.Minute
)

// TimeLeft is what an attempt has until Crossplane ends it. It is zero where nothing does, as in the CLI.
type TimeLeft struct {
	// Left is as of the last step. Report is called several times, and must choose the same writes each time.
	Left time.Duration `json:"left,omitempty"`
	// Overruns counts the earlier attempts of the Operation that have run out of time.
	Overruns int `json:"overruns,omitempty"`
}

// Limited is true of an attempt with a deadline.
func (t TimeLeft) Limited() bool { return t.Left > 0 }

// Usable is the time to plan with. Each overrun halves it.
func (t TimeLeft) Usable() time.Duration { return t.Left >> t.Overruns }

// Spare is what may still be used up before the later steps and the writes need their half of the attempt. Each overrun halves it.
func (t TimeLeft) Spare() time.Duration { return max(t.Left-ledger.AttemptTimeout/2, 0) >> t.Overruns }

// Partial is true of an Operation that has had no time for the expressions of some instances. It has an item for each instance
// all the same, so it counts the whole fleet. It moves the runs in flight and starts repairs, and decides nothing else.
func (p *Plan) Partial() bool { return p.Unread > 0 }

// SeesAll is true where one instance can be judged by the state of the others.
func (p *Plan) SeesAll() bool { return p.Can.SeeFleet && !p.Partial() }

// NoTimeForExpressions is a part of all that WhyPartial says.
const NoTimeForExpressions = "no time for the expressions"

// WhyPartial says what has happened, what follows from it, and what a person can do.
func (p *Plan) WhyPartial(follows string) string {
	return text.Sentences(fmt.Sprintf("there was %s of %s, so %s", NoTimeForExpressions, text.Count(p.Unread, "instance"), follows),
		"the next attempts and ticks reuse the answers for instances that have not changed meanwhile",
		"if this lasts, make the policy's expressions cheaper, give the function more processor time, or split the fleet")
}
