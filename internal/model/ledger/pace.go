package ledger

import "time"

const (
	// AttemptTimeout is the time that Crossplane gives one attempt, for its steps and its writes together.
	AttemptTimeout = 2 * time.Minute
	// CautiousPace is the time for a write on a busy node. It counts where nothing else is known.
	CautiousPace = 100 * time.Millisecond

	// fastFor is how long a pace is trusted that is faster than that, or rests on few writes. Any other stands until the next measurement.
	fastFor = 10 * time.Minute
	// Times are stored in whole seconds, so it takes tellingWrites, or tellingTime, to show that a cluster is slow.
	resolution    = time.Second
	tellingWrites = 20
	tellingTime   = 5 * time.Second
	maxOverruns   = 5
)

// A Pace is how fast the cluster has applied the writes of earlier ticks.
type Pace struct {
	// MillisPerWrite is zero until it has been measured.
	MillisPerWrite int64     `json:"millisPerWrite,omitempty"`
	MeasuredAt     time.Time `json:"measuredAt,omitzero"`
	// FewWrites is true where one slow write, or a clock that is a little off, may be all that was measured.
	FewWrites bool `json:"fewWrites,omitempty"`
}

// PerWrite is the time to expect for one write.
func (p Pace) PerWrite(now time.Time) time.Duration {
	measured := time.Duration(p.MillisPerWrite) * time.Millisecond
	if measured > 0 && now.Sub(p.MeasuredAt).Abs() < fastFor {
		return measured
	}
	if p.FewWrites {
		return CautiousPace
	}
	return max(measured, CautiousPace)
}

// Writes is how many fit into half of the time that is left, so that they still land if the cluster gets twice as slow.
func (p Pace) Writes(left time.Duration, now time.Time) int { return int(left / 2 / p.PerWrite(now)) }

// after learns from an attempt whose writes have all landed.
func (p Pace) after(writes int, sent, landed time.Time) Pace {
	took := landed.Sub(sent)
	if writes == 0 || sent.IsZero() || took < 0 || took > AttemptTimeout {
		return p // The function's clock and Crossplane's may differ.
	}
	atMost := (took + resolution) / time.Duration(writes)
	if writes < tellingWrites && took < tellingTime && atMost >= p.PerWrite(landed) {
		return p
	}
	return Pace{MillisPerWrite: max(atMost.Milliseconds(), 1), MeasuredAt: landed.UTC(), FewWrites: writes < tellingWrites}
}

// Overruns counts the attempts that have run out of time, in an Operation that has been running for a while.
// Crossplane stores nothing of such an attempt, so only the age of the Operation tells of it.
func Overruns(running time.Duration) int {
	return min(max(int(running/AttemptTimeout), 0), maxOverruns)
}
