package smallworld_test

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// The places of a state's objects. The backups follow, in the order of their creation.
const (
	atInstances = 0
	atRecords   = 2
	atFleet     = 4
	// atLastTick is the Operation from which a tick learns of failed writes. It is nil if that has nothing to tell.
	atLastTick = 5
	atBackups  = 6
)

// A state is all that the future depends on. Its slices are shared, so they are copied before a change.
type state struct {
	minute     int
	objects    []*object
	operations []operation
	// suspensions counts those that the tenant has made.
	suspensions int
}

// An operation has writes that have yet to land, or waits for its next attempt.
type operation struct {
	// watched is the object for which a watch runs. It is empty for a tick.
	watched  trigger
	attempts int
	writes   []*object
	// doomed is true of an attempt that cannot succeed, because a write that would fail was pruned from it.
	doomed bool
	// output is what a tick's attempt leaves in its status.
	output string
	// applied are the keys of a tick's writes that have landed, and stored those of them that survive a crash.
	applied, stored []string
	// owned are the fields that no other manager has set, as "key\nfield".
	owned []string
}

type trigger struct {
	kind            v1alpha1.TypeRef
	namespace, name string
}

func (op operation) isTick() bool { return op.watched == trigger{} }

func (op operation) ownedOn(key string) (fields []string) {
	for _, entry := range op.owned {
		if of, field, _ := strings.Cut(entry, "\n"); of == key {
			fields = append(fields, field)
		}
	}
	return fields
}

func clock(minute int) time.Time {
	return time.Date(2027, time.March, 1, 12, minute, 0, 0, time.UTC)
}

func (s state) instance(i int) *object { return s.objects[atInstances+i] }
func (s state) backups() []*object     { return s.objects[atBackups:] }

func (s state) record(i int) *v1alpha1.RecordStatus {
	if o := s.objects[atRecords+i]; o != nil {
		return &o.record
	}
	return &v1alpha1.RecordStatus{}
}

func (s state) slots() []v1alpha1.Slot {
	if o := s.objects[atFleet]; o != nil {
		return o.fleet.Slots
	}
	return nil
}

// find returns the place of the object at which a write is aimed, and that object if it exists.
func (s state) find(write *object) (at int, live *object) {
	at = slices.IndexFunc(s.objects, func(o *object) bool { return o != nil && o.key == write.key })
	switch {
	case at >= 0:
		return at, s.objects[at]
	case cluster.TypeOf(write.Object) == cluster.Record:
		return atRecords + slices.Index(tenants, write.GetNamespace()), nil
	case cluster.TypeOf(write.Object) == cluster.Fleet:
		return atFleet, nil
	}
	return len(s.objects), nil
}

// refuses is true of a write whose guard has failed. It fails for good, because a resourceVersion never comes back.
func (s state) refuses(write *object) bool {
	_, live := s.find(write)
	return live != nil && write.version != "" && write.version != live.version
}

func (s state) with(at int, o *object) state {
	s.objects = slices.Clone(s.objects)
	if at == len(s.objects) {
		s.objects = append(s.objects, nil)
	}
	s.objects[at] = o
	return s
}

func (s state) withOperation(op operation) state {
	s.operations = append(slices.Clip(s.operations), op)
	return s
}

func (s state) withoutOperation(i int) state {
	s.operations = slices.Delete(slices.Clone(s.operations), i, i+1)
	return s
}

// keyOf is equal for two states that differ only in what cannot matter:
//   - The product compares a resourceVersion only with another of the same object, or hashes it into a new id. So the key has
//     none, and says of each write only whether its guard still holds.
//   - A write whose guard has failed will fail whatever it holds, so only its aim counts.
//   - It does not matter which of two Operations began first.
//   - Ids are only compared for equality, so they are numbered in the order in which they appear.
//
// The search keeps the first real state of each key. The product never sees a rewritten resourceVersion or id.
func (p *pool) keyOf(s state) string {
	key := p.keyInOrder(s)
	if len(s.operations) == 2 {
		s.operations = []operation{s.operations[1], s.operations[0]}
		key = min(key, p.keyInOrder(s))
	}
	return key
}

func (p *pool) keyInOrder(s state) string {
	key, ids := make([]byte, 0, 128), make([]string, 0, 16)
	number := func(n int) { key = binary.AppendVarint(key, int64(n)) }
	add := func(sh shape) {
		number(sh.text)
		for _, id := range sh.ids {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
			number(slices.Index(ids, id))
		}
	}
	addTexts := func(texts ...string) {
		number(len(texts))
		for _, text := range texts {
			add(p.shapeOf(text))
		}
	}
	number(s.minute)
	number(s.suspensions)
	number(len(s.objects))
	for _, o := range s.objects {
		if o == nil {
			number(0)
		} else {
			add(o.shape)
		}
	}
	for _, op := range s.operations {
		number(op.attempts)
		addTexts(op.watched.kind.Kind, op.watched.name, op.output, strconv.FormatBool(op.doomed))
		addTexts(op.applied...)
		addTexts(op.stored...)
		addTexts(op.owned...)
		number(len(op.writes))
		for _, write := range op.writes {
			if s.refuses(write) {
				add(p.shapeOf(write.key))
			} else {
				add(write.shape)
			}
		}
	}
	return string(key)
}
