package expr

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
)

const (
	// costlyFrom is the cost from which to look an answer up is faster than to work it out.
	costlyFrom = MaxCost / 500
	// ReuseFor is how long an answer that depends on the time may stand in for a new one.
	ReuseFor = 10 * time.Minute

	memoryBytes = 32 << 20
	answerBytes = 128
	// metered is the key of the Meter among the variables. No expression can name it.
	metered = "@meter"
)

// ErrNoTime is the error of an expression that was not evaluated.
var ErrNoTime = errors.New("the tick had no time left for it")

type digest [sha256.Size]byte

type answer struct {
	value ref.Val
	err   error
	// now is the value of that variable.
	now time.Time
}

// A Memory has the answers of costly expressions by all that they have read, so that a tick goes on where the last one has stopped.
// It is only a cache, and safe for concurrent use.
type Memory struct {
	// answers also has an empty entry under the digest of each program that has been costly.
	answers *lookup.Recent[digest, answer]
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory { return &Memory{answers: lookup.NewRecent[digest, answer](memoryBytes)} }

// An Allowance is the time that the costly expressions of some instances may take together. Cheap ones are always evaluated.
type Allowance struct {
	Memory *Memory
	Clock  func() time.Time
	Time   time.Duration
	// Until, if it is set, lets them go on beyond Time up to that moment.
	Until time.Time
	// Reuse lets answers that depend on the time serve for ReuseFor, once half of Time is spent.
	Reuse bool

	spent time.Duration
	// ended is when the last of them had its answer.
	ended time.Time
}

func (a *Allowance) isSpent() bool { return a.spent >= a.Time && !a.ended.Before(a.Until) }

// A Meter charges the expressions of one instance to an Allowance. A nil one lets them take any time.
type Meter struct {
	Allowance *Allowance
	missed    bool
}

// Missed tells whether an expression has gone without an answer.
func (m *Meter) Missed() bool { return m != nil && m.missed }

// Metered returns variables under which expressions are charged to m.
func (vars Vars) Metered(m *Meter) Vars {
	if m == nil && vars[metered] == nil {
		return vars
	}
	return vars.With(metered, m)
}

func (m *Meter) eval(p *Program, vars Vars) (ref.Val, error) {
	a, known := m.Allowance, m.Allowance.Memory.answers
	if _, costly := known.Get(p.digest); !costly {
		value, cost, err := p.run(vars)
		if cost >= costlyFrom {
			known.Put(p.digest, answer{}, answerBytes)
		}
		return value, err
	}
	if m.missed {
		return nil, ErrNoTime // No answer can give the instance its turn back, so none is worth a hash.
	}
	now, _ := vars[Now].(time.Time)
	key, keyed := p.keyOf(vars, now)
	if last, found := known.Get(key); found && keyed && a.accepts(p, now.Sub(last.now)) {
		return last.value, last.err
	}
	if a.isSpent() {
		m.missed = true
		return nil, ErrNoTime
	}
	began := a.Clock()
	value, _, err := p.run(vars)
	a.ended = a.Clock()
	a.spent += max(a.ended.Sub(began), 0)
	if bytes, small := sizeOf(value, err); small && keyed {
		known.Put(key, answer{value: value, err: err, now: now}, answerBytes+bytes)
	}
	return value, err
}

func (a *Allowance) accepts(p *Program, age time.Duration) bool {
	timeless := !p.reads[Now] && !p.reads[Record]
	return timeless || age == 0 || a.Reuse && a.spent >= a.Time/2 && age > 0 && age < ReuseFor
}

// keyOf stands for a program and all that it reads, but for the time.
func (p *Program) keyOf(vars Vars, now time.Time) (key digest, ok bool) {
	read := map[string]any{}
	for name, value := range vars {
		switch {
		case !p.reads[name], name == Now:
		case name == Record:
			read[name] = withoutAges(value, now)
		default:
			read[name] = value
		}
	}
	encoded, err := json.Marshal(read) // It fails for a metric that is not a number.
	return sha256.Sum256(append(encoded, p.digest[:]...)), err == nil
}

// withoutAges has the beginning of each of a record's ages in its place, because that stays the same from tick to tick.
func withoutAges(record any, now time.Time) map[string]any {
	fields, _ := record.(map[string]any)
	fields = maps.Clone(fields)
	for name, value := range fields {
		if age, isAge := value.(time.Duration); isAge && age != 0 {
			fields[name] = now.Add(-age)
		}
	}
	return fields
}

// sizeOf is false of a list or a map, which may keep a whole object alive.
func sizeOf(value ref.Val, err error) (bytes int, small bool) {
	switch v := value.(type) {
	case types.String:
		return len(v), true
	case types.Bool, types.Int, types.Timestamp:
		return 0, true
	}
	if err != nil {
		return len(err.Error()), true
	}
	return 0, false
}
