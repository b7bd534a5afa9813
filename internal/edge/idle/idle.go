// Package idle remembers, in one replica, until when the ticks of each policy have nothing to do.
package idle

import (
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Memory is only a cache: without it, every tick is a full pass. A nil one remembers nothing.
type Memory struct {
	// AlwaysFull is the size of fleet up to which every tick is a full pass.
	AlwaysFull int32

	passes *lookup.Recent[string, pass]
}

// A pass is a tick that has read the whole fleet, and found nothing to do.
type pass struct {
	state     string
	at, until time.Time
}

// A Memory has room for some thousand policies.
const memoryBytes, passBytes = 2 << 20, 128

// New returns an empty Memory.
func New() *Memory {
	return &Memory{AlwaysFull: plan.LargeFleet, passes: lookup.NewRecent[string, pass](memoryBytes)}
}

func stateOf(p *plan.Plan) string { return plan.Fingerprint([]any{p.Policy, p.Fleet.Stored}) }

// Note replaces what is known of a policy. Until is zero if the next tick may have something to do.
func (m *Memory) Note(p *plan.Plan, until time.Time) {
	switch {
	case m == nil:
	case until.IsZero(), p.Fleet.Status.Counts.Instances <= m.AlwaysFull:
		m.passes.Remove(p.Policy.Name)
	default:
		m.passes.Put(p.Policy.Name, pass{state: stateOf(p), at: p.Now, until: until}, passBytes)
	}
}

// Covers tells whether the last full pass still speaks for a plan's policy, fleet and time.
func (m *Memory) Covers(p *plan.Plan) bool {
	if m == nil {
		return false
	}
	last, known := m.passes.Get(p.Policy.Name)
	return known && !p.Now.Before(last.at) && p.Now.Before(last.until) && last.state == stateOf(p)
}
