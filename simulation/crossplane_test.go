package simulation_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// maxAttempts is how often Crossplane tries an Operation before it gives up.
const maxAttempts = 4

// An operation is one of Crossplane's, with the writes of its attempt that have yet to land.
type operation struct {
	name, policy string
	spec         opsv1alpha1.OperationSpec
	isTick       bool
	created      time.Time
	attempts     int
	applied      []opsv1alpha1.AppliedResourceRef
	// stored is how many entries of applied have reached the Operation's status, and so survive a crash.
	stored int

	writes  []*cluster.Object
	output  report.Output
	landsBy time.Time
	slow    bool
	// What the attempt read from the API server, and its clock.
	rules   rules
	fleet   *v1alpha1.MaintenanceFleet
	decided time.Time
	// read is the true time of that.
	read time.Time
	// present has how each server was then, if the cache was up to date.
	present map[*server]spell
	// seen is what its first step found in the cache, by instance.
	seen map[string]service
	// writtenBefore names the records that an unfinished tick had written.
	writtenBefore []string
	// rates are the error rates that it was told, by instance.
	rates map[string]float64
	// sight is empty in a world without calendars.
	sight sight
}

func (w *world) start(kind string, spec opsv1alpha1.OperationSpec) *operation {
	switch kind {
	case addon, observer:
		return w.startFor(kind, kind, spec)
	case addonWatch:
		return w.startFor(addon, kind, spec)
	}
	return w.startFor(w.policyName, kind, spec)
}

// startFor takes the tick of another policy than the first by that policy's name.
func (w *world) startFor(policy, kind string, spec opsv1alpha1.OperationSpec) *operation {
	w.serial++
	op := &operation{name: fmt.Sprintf("%s-%04d", kind, w.serial), spec: spec, policy: policy, isTick: kind == "tick" || kind == policy,
		created: w.now}
	w.attempt(op)
	return op
}

func (w *world) tick() *operation { return w.start("tick", w.tickSpec) }

// watch handles the oldest event, unless it is lost.
func (w *world) watch() {
	if len(w.events) == 0 {
		return
	}
	o := w.events[0]
	policy, kind, spec := w.policyName, "watch", w.watchSpec
	if s := w.siblingOf(o); s != nil {
		policy, kind, spec = s.name, s.name+"-watch", s.watchSpec
	}
	if w.events = w.events[1:]; w.chance(75) {
		w.startFor(policy, kind, runner.Watching(spec, cluster.TypeOf(o), o.GetNamespace(), o.GetName()))
	}
}

// attempt runs the pipeline. Its writes land in random order, at once or while other things happen.
func (w *world) attempt(op *operation) {
	if w.calm || w.chance(65) {
		w.catchUp(w.now)
	}
	op.attempts++
	op.rules, op.fleet, op.decided, op.read = w.rules, w.fleet(), w.clock(), w.now
	w.reading, op.writtenBefore = op, w.writtenByUnfinishedTick(op.policy)
	current := len(w.lagging) == 0
	if op.present = map[*server]spell{}; current {
		for _, s := range w.servers {
			op.present[s] = s.present()
		}
	}
	result, err := w.runner.Run(w.beginAttempt(op), op.spec)
	w.slowness = slowness{}
	if err != nil {
		w.log("%s fails: %s", op.name, err)
		mayFail := !op.isTick || errors.Is(err, context.Canceled)
		w.require(0, mayFail && !strings.Contains(err.Error(), "internal error"), "%s failed: %s", op.name, err)
		return
	}
	if current && !w.slow && w.chance(3) {
		again := must(w.runner.Run(context.Background(), op.spec)).Writes
		w.require(3, reflect.DeepEqual(again, result.Writes), "%s gives other writes for the same state:\n%s\n%s",
			op.name, must(json.Marshal(result.Writes)), must(json.Marshal(again)))
	}
	op.writes, op.output = result.Writes, result.Output
	if op.output.Idle {
		w.acted[wordIdle], w.reached[reachedIdle] = true, 1
	}
	w.traceWrites(op, op.writes)
	w.checkBlame(op.output)
	w.checkShortage(op)
	w.Shuffle(len(op.writes), func(i, j int) { op.writes[i], op.writes[j] = op.writes[j], op.writes[i] })
	w.operations = append(w.operations, op)
	op.slow = w.chance(50) && !slices.ContainsFunc(w.operations, func(other *operation) bool { return other != op && other.slow })
	if op.landsBy = w.now.Add(maxQuick); op.slow {
		op.landsBy = w.now.Add(maxSlow)
	}
	if w.calm || len(op.writes) == 0 || w.chance(70) {
		w.land(op, len(op.writes))
	}
}

func (w *world) writtenByUnfinishedTick(policy string) (records []string) {
	ofTicks := map[string]string{pipeline.LabelCronOperation: pipeline.TickName(policy)}
	for o := range must(runner.View{Store: w.truth}.List(cluster.Operation, "", ofTicks)) {
		status := must(cluster.As[opsv1alpha1.Operation](o)).Status
		for _, ref := range status.AppliedResourceRefs {
			if ref.Kind == v1alpha1.KindRecord && status.GetCondition(opsv1alpha1.TypeSucceeded).Status == "Unknown" {
				records = append(records, ref.Name)
			}
		}
	}
	return records
}

// land applies some writes. An error ends the attempt, and so does a crash, which leaves no status.
func (w *world) land(op *operation, count int) {
	if !slices.Contains(w.operations, op) {
		return
	}
	var err error
	crashed := false
	for ; count > 0 && len(op.writes) > 0 && err == nil && !crashed; count-- {
		write := op.writes[0]
		w.checkPrivacy(write)
		w.checkNamesNoTenant(write)
		w.checkOffers(write)
		if op.writes = op.writes[1:]; cluster.TypeOf(write) == cluster.Event {
			continue
		}
		if err = w.apply(op, write); err == nil {
			op.applied = append(op.applied, opsv1alpha1.AppliedResourceRef{Kind: write.GetKind(), Namespace: new(write.GetNamespace()), Name: write.GetName()})
		}
		crashed = !w.calm && w.chance(3)
	}
	if len(op.writes) > 0 && err == nil && !crashed {
		return
	}
	w.operations = slices.DeleteFunc(w.operations, func(other *operation) bool { return other == op })
	if crashed {
		w.log("Crossplane crashes in %s", op.name)
		op.applied, w.interrupted = op.applied[:op.stored], append(w.interrupted, op)
		return
	}
	op.stored = len(op.applied)
	retry := err != nil && op.attempts < maxAttempts && (w.calm || w.chance(70))
	if op.isTick {
		w.storeStatus(op, err, retry)
	}
	if op.isTick && err == nil && !didLess(op) {
		w.checkTick(op)
		w.noteTick(op)
	}
	if retry {
		w.attempt(op)
	}
}

// resume runs an Operation again that a crash has interrupted.
func (w *world) resume() {
	op := w.interrupted[0]
	w.interrupted = w.interrupted[1:]
	w.attempt(op)
}

func (w *world) apply(op *operation, write *cluster.Object) error {
	t := cluster.TypeOf(write)
	if err := w.checkQuota(op, write); err != nil {
		w.log("%s: %s", op.name, err)
		return err
	}
	if err := w.admitSettings(write); err != nil {
		w.log("%s: %s", op.name, err)
		return err
	}
	if t == w.versionedKind() {
		if w.rejected[write.GetName()] {
			return fmt.Errorf("%s %q is forbidden: denied request", t.Kind, write.GetName())
		}
		w.outrun(write)
		write = write.DeepCopy()
		w.admit(write)
	}
	check := w.expect(op, write)
	if err := w.serverSideApply(op, write); err != nil {
		w.log("%s: %s", op.name, err)
		w.noteLostRace(write, err)
		return err
	}
	w.changed(w.view(write), false)
	w.log("%s writes %s %s %s %s%s %s%s", op.name, t.Kind, write.GetName(), w.versionOf(write), stampOn(write),
		cluster.String(write, "status", "phase"), cluster.String(write, "status", "reason"), cluster.String(write, "status", "run", "restore", "step"))
	check()
	return nil
}

// storeStatus stores the tick's Operation, from which the next tick learns of rejected writes. Crossplane deletes older ones.
func (w *world) storeStatus(op *operation, err error, retry bool) {
	stored := opsv1alpha1.Operation{TypeMeta: metav1.TypeMeta{APIVersion: cluster.Operation.APIVersion, Kind: cluster.Operation.Kind}}
	stored.Name, stored.CreationTimestamp = op.name, metav1.NewTime(op.created)
	stored.Labels = map[string]string{pipeline.LabelCronOperation: pipeline.TickName(op.policy)}
	stored.Status.AppliedResourceRefs = op.applied
	stored.Status.Pipeline = []opsv1alpha1.PipelineStepStatus{{Step: "report", Output: &runtime.RawExtension{Raw: must(json.Marshal(op.output))}}}
	switch {
	case err == nil:
		complete := opsv1alpha1.Complete()
		complete.LastTransitionTime = metav1.NewTime(w.now)
		stored.SetConditions(complete)
	case retry || op.attempts < maxAttempts:
		stored.SetConditions(xpv2.ReconcileError(fmt.Errorf("cannot apply desired resource: %w", err)))
	default:
		stored.SetConditions(opsv1alpha1.Failed("failure limit reached"))
	}
	for old := range must(runner.View{Store: w.truth}.List(cluster.Operation, "", stored.Labels)) {
		w.truth.Delete(old)
	}
	w.truth.Put(must(cluster.From(stored)))
}
