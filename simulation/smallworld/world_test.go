package smallworld_test

import (
	"fmt"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	oldVersion, newVersion = "7.2.8", "7.2.10"

	// The clock moves in steps of so many minutes, and a world that is not done at the horizon has stalled.
	step, horizon = 2, 40

	thePolicy = `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {always: true}
  version: {fieldPath: spec.version, running: instance.status.version, source: {list: [{version: 7.2.10}]}}
  backup: {custom: {apiVersion: db.example.org/v1, kind: Dump, spec: {of: "${instance.metadata.name}"}, succeeded: resource.status.done}}
  verify: {stableFor: 1m, timeout: 2m}
  rollout: {maxConcurrent: 1, haltAfter: %d, waves: [{name: all}]}`

	anInstance = `
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: %[1]s, name: %[1]s, uid: %[1]s, generation: 1, resourceVersion: "2", creationTimestamp: "2027-01-01T00:00:00Z"}
spec: {version: 7.2.8, replicas: 1}`
)

var (
	tenants = []string{"cart", "shop"}
	dump    = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Dump"}
)

// A plot says how the rollout has to go.
type plot struct {
	// fails is the tenant whose service does not work on the new version.
	fails int
	// halts is true if one failure halts the target.
	halts bool
}

// bounds say how much may happen besides. Every order of writes, and a crash at every point, is always tried.
type bounds struct {
	// overlap is how many Operations may be under way at once, and attempts how often each is tried.
	overlap, attempts int
	// watches run at any time for an instance, and with allWatches also for a record or a backup.
	watches, allWatches bool
	// ledger is true if a tick reads what the last one has left in its status. Otherwise that is always gone, as after a crash.
	ledger bool
	// suspensions is how often the first tenant may suspend its instance, at any moment between the proof of its backup and its upgrade.
	suspensions int
}

// A world is what all states of one search share.
type world struct {
	plot
	bounds
	pool

	now         time.Time
	function    *functions.Function
	policy      *cluster.Object
	tick, watch opsv1alpha1.OperationSpec

	decisions map[question]decision
	statuses  map[string]*object
	reached   map[string]bool
}

func parse(format string, args ...any) *cluster.Object {
	o := &cluster.Object{}
	return must(o, utiljson.Unmarshal(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))), &o.Object))
}

func newWorld(p plot, b bounds) *world {
	w := &world{plot: p, bounds: b, pool: newPool(),
		decisions: map[question]decision{}, statuses: map[string]*object{}, reached: map[string]bool{}}
	w.function = functions.New(functions.Options{Now: func() time.Time { return w.now }})
	w.policy = parse(thePolicy, map[bool]int{true: 1, false: 2}[p.halts])
	compiled := must(policy.Compile(w.policy.GetName(), must(cluster.As[v1alpha1.MaintenancePolicy](w.policy)).Spec))
	w.tick = pipeline.Tick(compiled, pipeline.Options{}).Spec.OperationTemplate.Spec
	w.watch = pipeline.Watches(compiled, pipeline.Options{})[0].Spec.OperationTemplate.Spec
	return w
}

// start has two healthy instances, and neither a fleet nor a record.
func (w *world) start() state {
	s := state{objects: make([]*object, atBackups)}
	for i, name := range tenants {
		s.objects[atInstances+i] = w.reconciled(i, w.intern(parse(anInstance, name)), -60)
	}
	return s
}

func asked(instance *object) string { return cluster.String(instance.Object, "spec", "version") }
func runs(instance *object) string  { return cluster.String(instance.Object, "status", "version") }
func isDone(backup *object) bool    { return backup.Object.Object["status"] != nil }

func isSuspended(instance *object) bool {
	return cluster.Field(instance.Object, "metadata", "annotations", v1alpha1.AnnotationSuspend) != nil
}

// reconciled is an instance whose service has restarted on the version that its spec asks for.
func (w *world) reconciled(i int, instance *object, minute int) *object {
	ready := map[bool]string{true: "False", false: "True"}[i == w.fails && asked(instance) == newVersion]
	return w.edited(instance, func(o *cluster.Object) {
		condition := func(kind, status string, since int) any {
			return map[string]any{"type": kind, "status": status, "observedGeneration": o.GetGeneration(),
				"lastTransitionTime": text.Time(clock(since))}
		}
		o.Object["status"] = map[string]any{"version": asked(instance),
			"conditions": []any{condition("Ready", ready, minute), condition("Synced", "True", -60)}}
	})
}

// A move leads from one state to the next.
type move struct {
	// what and about are put together only for the trace of a failure.
	what, about string
	next        func() state
}

// moves lists all that can happen in a state. The first move is the calm one: it is what happens once the faults stop, with ticks alone.
// It returns none at the right end.
func (w *world) moves(s state) []move {
	moves := append(w.operationMoves(s), w.controllerMoves(s)...)
	if len(moves) == 0 && len(w.decide(s, trigger{}).writes) == 0 {
		unfinished := w.unfinished(s)
		if unfinished == "" {
			return nil
		}
		require(4, s.minute < horizon, "ticks do not reach the right end: %s", unfinished)
		moves = append(moves, w.timePasses(s))
	}
	if len(s.operations) < w.overlap {
		moves = append(moves, move{"a tick decides", "", func() state { return w.attempt(s, operation{}) }})
		for _, watched := range w.triggers(s) {
			op := operation{watched: watched}
			moves = append(moves, move{"a watch decides on", watched.name, func() state { return w.attempt(s, op) }})
		}
	}
	first, run := s.instance(0), s.record(0).Run
	if s.suspensions < w.suspensions && run != nil && run.Phase == v1alpha1.PhaseApplying && asked(first) == oldVersion && !isSuspended(first) {
		moves = append(moves, move{"the tenant suspends", first.key, func() state {
			next := s.with(atInstances, w.edited(first, func(o *cluster.Object) {
				cluster.Set(o, "true", "metadata", "annotations", v1alpha1.AnnotationSuspend)
			}))
			next.suspensions++
			return next
		}})
	}
	return moves
}

func (w *world) timePasses(s state) move {
	s.minute += step
	return move{"time passes", "", func() state { return s }}
}

func (w *world) triggers(s state) (all []trigger) {
	for at, o := range s.objects {
		if o != nil && (at < atRecords && w.watches || at != atFleet && at != atLastTick && w.allWatches) {
			all = append(all, trigger{kind: cluster.TypeOf(o.Object), namespace: o.GetNamespace(), name: o.GetName()})
		}
	}
	return all
}

func (w *world) operationMoves(s state) (moves []move) {
	for i, op := range s.operations {
		which := [...]string{"the older Operation", "the newer Operation"}[i]
		for j, write := range op.writes {
			moves = append(moves, move{which + " writes", write.key, func() state { return w.land(s, i, j) }})
		}
		if len(op.writes) > 0 {
			moves = append(moves, move{which, "is cut short by a crash", func() state { return w.interrupt(s, i, op) }})
			continue
		}
		moves = append(moves,
			move{which, "is given up", func() state { return s.withoutOperation(i) }},
			move{which, "is tried again", func() state { return w.attempt(s.withoutOperation(i), op) }})
	}
	return moves
}

func (w *world) controllerMoves(s state) (moves []move) {
	for i := range tenants {
		instance := s.instance(i)
		if asked(instance) != runs(instance) {
			moves = append(moves, move{"the operator restarts", instance.key, func() state {
				return s.with(atInstances+i, w.reconciled(i, instance, s.minute))
			}})
		}
		if isSuspended(instance) {
			moves = append(moves, move{"the tenant resumes", instance.key, func() state {
				return s.with(atInstances+i, w.edited(instance, func(o *cluster.Object) {
					unstructured.RemoveNestedField(o.Object, "metadata", "annotations")
				}))
			}})
		}
	}
	for i, backup := range s.backups() {
		if !isDone(backup) {
			moves = append(moves, move{"the backend finishes", backup.key, func() state {
				return s.with(atBackups+i, w.edited(backup, func(o *cluster.Object) { cluster.Set(o, true, "status", "done") }))
			}})
		}
	}
	return moves
}
