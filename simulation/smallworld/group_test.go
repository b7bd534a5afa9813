package smallworld_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// This file has two policies that race for one group of a calendar. Their backups never end, so a run that has started stays.

const (
	theCalendar = `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceCalendar
metadata: {name: company}
spec: {spread: [{name: site, by: "'main'"}]}`

	// A race's state has the records and the fleets of both policies, and then the cache's copies of those.
	atRaceRecords, atRaceFleets, inCache = 0, 2, 4

	bothHadSlots, gaveBack = "both have a slot", "a slot is given back"
)

// A race has one policy for each tenant, with that tenant's name.
type race struct {
	pool
	// overlap is how many ticks may be under way at once.
	overlap   int
	function  *functions.Function
	fixed     []*cluster.Object
	ticks     []opsv1alpha1.OperationSpec
	decisions map[string][]*object
	reached   map[string]bool
}

func noon() time.Time { return clock(0) }

func newRace(overlap int) *race {
	r := &race{pool: newPool(), overlap: overlap, function: functions.New(functions.Options{Now: noon}),
		fixed:     []*cluster.Object{parse(theCalendar), testkit.CalendarCheck(true, noon())},
		decisions: map[string][]*object{}, reached: map[string]bool{}}
	healthy := newWorld(plot{fails: nowhere}, bounds{}).start()
	for i, name := range tenants {
		pol, instance := parse(thePolicy, 1), healthy.instance(i).DeepCopy()
		pol.SetName(name)
		instance.SetKind(instance.GetKind() + fmt.Sprint(i))
		cluster.Set(pol, instance.GetKind(), "spec", "instances", "kind")
		compiled := must(policy.Compile(name, must(cluster.As[v1alpha1.MaintenancePolicy](pol)).Spec))
		r.fixed = append(r.fixed, pol, instance)
		r.ticks = append(r.ticks, pipeline.Tick(compiled, pipeline.Options{}).Spec.OperationTemplate.Spec)
	}
	return r
}

// start is after the first tick of each policy, which has made its record and its fleet, and has granted nothing.
func (r *race) start() state {
	s := state{objects: make([]*object, 2*inCache)}
	for i := range tenants {
		for _, write := range r.decide(s, i) {
			s = r.write(s, write)
		}
	}
	return caughtUp(caughtUp(s, atRaceRecords), atRaceFleets)
}

// caughtUp has the informer of one kind show the present instant.
func caughtUp(s state, kind int) state {
	return s.with(inCache+kind, s.objects[kind]).with(inCache+kind+1, s.objects[kind+1])
}

// decide runs a tick. It gets its own fleet from the API server, and all lists from the cache.
func (r *race) decide(s state, i int) []*object {
	read, key := append(slices.Clone(s.objects[inCache:]), s.objects[atRaceFleets+i]), fmt.Sprint(i)
	for _, o := range read {
		key += fmt.Sprintf(" %p", o)
	}
	writes, known := r.decisions[key]
	if known {
		return writes
	}
	server, cache := runner.NewStore(noon, nil), runner.NewStore(noon, nil)
	for _, o := range r.fixed {
		server.Add(o)
		cache.Add(o)
	}
	for at, o := range s.objects {
		if o != nil {
			map[bool]*runner.Store{true: server, false: cache}[at < inCache].Add(o.Object)
		}
	}
	result := must(runner.Runner{Function: r.function.Local(runner.View{Store: cache}), Store: server}.Run(context.Background(), r.ticks[i]))
	for _, write := range result.Writes {
		if t := cluster.TypeOf(write); t == cluster.Record || t == cluster.Fleet {
			writes = append(writes, r.intern(write))
		}
	}
	r.decisions[key] = writes
	return writes
}

func (r *race) write(s state, write *object) state {
	at := atRaceFleets + slices.Index(tenants, write.GetName())
	if cluster.TypeOf(write.Object) == cluster.Record {
		at = atRaceRecords + slices.Index(tenants, write.GetNamespace())
	}
	before := s.objects[at]
	result := r.apply(before, write, nil, 0)
	if result.err != nil {
		return s
	}
	s = s.with(at, result.after)
	require(5, len(running(s)) < 2, "both policies have a run in one group")
	if !slices.ContainsFunc(s.objects[atRaceFleets:inCache], func(o *object) bool { return o == nil || len(o.fleet.Slots) == 0 }) {
		r.reached[bothHadSlots] = true
	}
	if before != nil && len(result.after.fleet.Slots) < len(before.fleet.Slots) {
		r.reached[gaveBack] = true
	}
	return s
}

// running names the policies that have a run.
func running(s state) (policies []string) {
	for i, name := range tenants {
		if record := s.objects[atRaceRecords+i]; record != nil && record.record.Run != nil {
			policies = append(policies, name)
		}
	}
	return policies
}

// moves has writes first, then the informers, then ticks that write. So the calm move lands everything, and lets both policies tick.
func (r *race) moves(s state) (moves []move) {
	for i, op := range s.operations {
		rest := s.withoutOperation(i)
		for j, write := range op.writes {
			moves = append(moves, move{"a tick writes", write.key, func() state {
				return r.write(rest.withOperation(operation{writes: slices.Delete(slices.Clone(op.writes), j, j+1)}), write)
			}})
		}
		moves = append(moves, move{"a crash loses the write to", op.writes[0].key, func() state { return rest }})
	}
	for kind, name := range []string{atRaceRecords: "records", atRaceFleets: "fleets"} {
		if name != "" && !slices.Equal(s.objects[kind:kind+2], s.objects[inCache+kind:inCache+kind+2]) {
			moves = append(moves, move{"the cache gets the", name, func() state { return caughtUp(s, kind) }})
		}
	}
	for i, name := range tenants {
		if len(s.operations) < r.overlap && len(r.decide(s, i)) > 0 {
			moves = append(moves, move{"a tick decides for", name, func() state { return s.withOperation(operation{writes: r.decide(s, i)}) }})
		}
	}
	if len(moves) == 0 {
		require(18, len(running(s)) == 1, "each policy waits for the other")
		r.reached[running(s)[0]] = true
	}
	return moves
}

// prune takes out the writes whose guards have failed, and the ticks that have none left.
func (r *race) prune(s state) state {
	operations := s.operations
	s.operations = nil
	for _, op := range operations {
		if op.writes = slices.DeleteFunc(slices.Clone(op.writes), s.refuses); len(op.writes) > 0 {
			s = s.withOperation(op)
		}
	}
	return s
}

// keyOf also tells which of the cache's copies are the present ones, because a write that is decided on another will fail.
func (r *race) keyOf(s state) string {
	key := r.pool.keyOf(s)
	for at, o := range s.objects[:inCache] {
		key += fmt.Sprint(o == s.objects[inCache+at])
	}
	return key
}

var _ = It("The small world never lets two policies start in one group, and always lets one", Label("large"), func() {
	r, x := newRace(2), &search{}
	broken := x.explore(r)
	fmt.Printf("\nTwo policies in one group: %d states, %d transitions, %d pipelines\n", len(x.nodes), x.transitions, len(r.decisions))
	if broken != "" {
		Fail(broken)
	}
	Expect(r.reached).To(And(HaveKey(bothHadSlots), HaveKey(gaveBack), HaveKey(tenants[0]), HaveKey(tenants[1])))
})
