package simulation_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/edge/idle"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// The promises need a write to land within 2 minutes of the state that it was decided on.
// A cache's lag, one slow Operation and one quick one add up to less.
const (
	maxLag   = 10 * time.Second
	maxQuick = 5 * time.Second
	maxSlow  = 100 * time.Second
)

// A violation ends a seed.
type violation string

func must[T any](value T, err error) T {
	if err != nil {
		panic(violation("the simulation itself failed: " + err.Error()))
	}
	return value
}

// A world is an API server, Crossplane's cache of it, and all who act on it.
type world struct {
	*rand.Rand
	now time.Time
	// skew is how far the function's clock is off.
	skew  time.Duration
	trace []string
	// written is kept only under -trace.
	written []byte

	truth, cache *runner.Store
	lagging      []change
	fields       map[types.UID][]field
	converted    map[*cluster.Object]any
	runner       runner.Runner

	tickSpec, watchSpec, addonSpec, addonWatchSpec, observerSpec opsv1alpha1.OperationSpec
	// formerName is set once the policy has been renamed.
	policyName, formerName string

	shape
	rules     rules
	instances []string
	servers   map[types.UID]*server
	habits
	askers askers
	// takes is how long the backends need. It is zero except where a forecast is checked.
	takes delays
	flaws
	// illBefore is ill from its creation, sick instances have fallen ill whatever their version, and writes to rejected ones are refused.
	illBefore      string
	sick, rejected map[string]bool
	vices          map[string]vice
	// drained has the time until which a Before hook keeps the traffic from an instance.
	drained map[string]time.Time
	churn   churn
	weather
	slowness
	company
	// calm worlds have no more faults.
	calm      bool
	calmSince time.Time
	// round counts the times that a person has looked, and followed has what they ran.
	round    int
	followed map[command]streak
	// A world that goesOn only notes the first broken promise, so that rates can be counted.
	goesOn      bool
	firstBroken violation

	// operations have writes on their way, and interrupted ones wait for Crossplane to come back from a crash.
	operations, interrupted []*operation
	// reading is the Operation whose first step is about to run.
	reading *operation
	events  []*cluster.Object
	serial  int
	oracle
}

// A change has yet to reach the cache.
type change struct {
	at      time.Time
	object  *cluster.Object
	deleted bool
}

func emptyWorld(seed uint64, s shape) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC),
		shape: s, flaws: newFlaws(), servers: map[types.UID]*server{}, sick: map[string]bool{}, rejected: map[string]bool{},
		fields: map[types.UID][]field{}, converted: map[*cluster.Object]any{}, oracle: newOracle(),
		policyName: "redis", vices: map[string]vice{}, drained: map[string]time.Time{}, followed: map[command]streak{},
		askers: newAskers(seed), weather: weather{noisy: map[string]bool{}, mute: map[string]bool{}}}
	now := func() time.Time { return w.now }
	w.truth, w.cache = runner.NewStore(now, nil), runner.NewStore(now, nil)
	passes := idle.New()
	if s.idles {
		passes.AlwaysFull = 0
	}
	local := functions.New(functions.Options{Now: w.functionClock, Prometheus: w.answer, Idle: passes}).Local(runner.View{Store: w.cache})
	w.runner = runner.Runner{Function: drifting{Local: local, world: w}, Store: w.truth}
	w.log("the shape is %q", w.name)
	return w
}

// dealRules makes the policy of a shape, with one release.
func (w *world) dealRules() {
	r := &w.rules
	*r = rules{versions: []string{w.release(firstRelease)}, budget: 1, patient: w.smallest, notice: w.chance(10)}
	if w.smallest {
		return
	}
	r.budget, r.backup, r.waves, r.halts = 1+w.IntN(2), w.chance(70) || w.restores() || w.rehearsed, w.inWaves, w.chance(15)
	// Behind a canary, few runs of a storm would meet one another.
	r.atOnce = !r.waves && (w.approved || w.chance(70))
	r.smokeTested, r.sleepRule = w.hooked && w.chance(60), w.chance(40)
	r.judged, r.undoesSoak = w.judged, w.judged && w.chance(50)
	if w.paired {
		r.budget = 2
	}
	if w.onPath {
		r.path = pick(w, byStep, byStops, byWhen)
	}
	if w.hasUpkeep() {
		w.dealUpkeep()
	}
}

func newWorld(seed uint64) *world {
	w := emptyWorld(seed, shapeOf(seed))
	w.dealRules()
	first, size := w.release(firstRelease), 3+w.IntN(2)
	w.broken[first] = w.chance(30) || w.hooked && w.chance(30)
	if w.onPath && w.chance(50) {
		w.rules.versions = append(w.rules.versions, w.release(firstRelease+1))
	}
	if w.judged {
		size += 3
	}
	w.dealHabits()
	w.dealFlaw(first)
	w.populate(size)
	w.rejected[w.instances[size-1]] = w.chance(15)
	if w.calendared {
		w.foundCompany()
	}
	if w.rules.proof == "" {
		w.pass(time.Hour) // The date of a young condition shows no restart.
	}
	return w
}

func (w *world) clock() time.Time        { return w.now.Add(w.skew) }
func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func pick[T any](w *world, from ...T) T { return from[w.IntN(len(from))] }

func (w *world) log(format string, args ...any) {
	w.trace = append(w.trace, w.now.Format("Jan 2 15:04:05 ")+fmt.Sprintf(format, args...))
}

func (w *world) get(t v1alpha1.TypeRef, namespace, name string) *cluster.Object {
	return must(w.truth.Get(t, namespace, name))
}

// view is the stored object at which a write is aimed, or nil. It must not be changed.
func (w *world) view(write *cluster.Object) *cluster.Object {
	return must(runner.View{Store: w.truth}.Get(cluster.TypeOf(write), write.GetNamespace(), write.GetName()))
}

func (w *world) instance(name string) *cluster.Object { return w.get(redis, name, name) }

// convert reads each version of an object only once. It gives the zero value for nil. The result must not be changed.
func convert[T any](w *world, o *cluster.Object) *T {
	known, ok := w.converted[o].(*T)
	if !ok {
		known = new(T)
		if o != nil {
			known = must(cluster.As[T](o))
			w.converted[o] = known
		}
	}
	return known
}

func (w *world) record(name string) *v1alpha1.MaintenanceRecord {
	return convert[v1alpha1.MaintenanceRecord](w, w.service(name).record)
}

func (w *world) fleet() *v1alpha1.MaintenanceFleet { return w.fleetOf(w.policyName) }

func (w *world) fleetOf(policy string) *v1alpha1.MaintenanceFleet {
	return convert[v1alpha1.MaintenanceFleet](w, must(runner.View{Store: w.truth}.Get(cluster.Fleet, "", policy)))
}

func (w *world) put(o *cluster.Object) {
	w.admit(o)
	w.truth.Put(o)
	w.changed(o, false)
}

func (w *world) delete(o *cluster.Object) {
	w.truth.Delete(o)
	w.forget(o)
	w.changed(o, true)
}

// changed tells the cache and the watches, both of which may take their time.
func (w *world) changed(o *cluster.Object, deleted bool) {
	w.lagging = append(w.lagging, change{at: w.now, object: o, deleted: deleted})
	t := cluster.TypeOf(o)
	inFlight := t == cluster.Record && o.GetLabels()[v1alpha1.LabelInFlight] == "true"
	watched := t == redis || t == w.backupKind() || t == k8upRestore || t == cluster.Job || t == choreKind || inFlight ||
		t != cluster.Record && w.siblingOf(o) != nil
	if watched && len(w.events) < 20 {
		w.events = append(w.events, o)
	}
}

// catchUp brings the cache up to a time. Each kind has an informer of its own, so one may be ahead of another.
func (w *world) catchUp(until time.Time, kinds ...v1alpha1.TypeRef) {
	w.lagging = slices.DeleteFunc(w.lagging, func(c change) bool {
		switch {
		case c.at.After(until) || len(kinds) > 0 && !slices.Contains(kinds, cluster.TypeOf(c.object)):
			return false
		case c.deleted:
			w.cache.Delete(c.object)
		default:
			w.cache.Add(c.object)
		}
		return true
	})
}

// pass lets time go by. Writes and cache updates that may not be delayed for that long happen first.
func (w *world) pass(d time.Duration) {
	until := w.now.Add(d)
	for _, op := range slices.Clone(w.operations) {
		if op.landsBy.Before(until) {
			w.land(op, len(op.writes))
		}
	}
	w.liveUntil(until)
	w.catchUp(w.now.Add(-maxLag))
}

// drifting is the function, with a cache that may move on between two steps.
type drifting struct {
	*functions.Local
	world *world
}

func (d drifting) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	w := d.world
	if len(w.lagging) > 0 && w.chance(4) {
		w.catchUp(w.now, pick(w, w.cachedKinds()...))
	}
	w.selecting = w.reading != nil
	if op := w.reading; op != nil {
		w.reading, w.asking, op.seen, op.rates = nil, op, map[string]service{}, nil
		var watched *cluster.Object
		for _, item := range req.GetRequiredResources()[v1alpha1.RequirementWatched].GetItems() {
			watched = w.view(wire.Resource(item))
		}
		for _, name := range w.instances {
			op.seen[name] = w.serviceIn(w.cache, name, watched)
		}
		if w.calendared {
			w.look(op)
		}
	}
	return d.Local.RunFunction(ctx, req)
}
