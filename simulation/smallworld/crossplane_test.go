package smallworld_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

// repeatEvery is how seldom a pipeline is run a second time, through protobuf, to see that it decides the same.
const repeatEvery = 32

// A decision is what one attempt of an Operation wants.
type decision struct {
	writes []*object
	output string
}

type question struct {
	state   string
	watched trigger
}

// decide runs the real steps, once for each set of objects.
func (w *world) decide(s state, watched trigger) decision {
	read := binary.AppendVarint(nil, int64(s.minute))
	for at, o := range s.objects {
		if o != nil && (at != atLastTick || watched == trigger{}) {
			read = binary.AppendVarint(read, int64(o.serial))
		}
	}
	q := question{state: string(read), watched: watched}
	d, known := w.decisions[q]
	if !known {
		d = w.decideAnew(s, watched)
		w.decisions[q] = d
	}
	return d
}

func (w *world) decideAnew(s state, watched trigger) (d decision) {
	w.now = clock(s.minute)
	store := runner.NewStore(func() time.Time { return w.now }, nil)
	store.Add(w.policy)
	for _, o := range s.objects {
		if o != nil {
			store.Add(o.Object)
		}
	}
	spec := w.tick
	if watched != (trigger{}) {
		spec = runner.Watching(w.watch, watched.kind, watched.namespace, watched.name)
	}
	result, err := runner.Runner{Function: w.function.Local(runner.View{Store: store}), Store: store}.Run(context.Background(), spec)
	require(4, err == nil, "an Operation cannot carry on: %v", err)
	if len(w.decisions)%repeatEvery == 0 {
		again := must(runner.Runner{Function: w.function, Store: store}.Run(context.Background(), spec))
		require(3, reflect.DeepEqual(again.Writes, result.Writes), "the same state gives other writes")
	}
	for _, write := range result.Writes {
		if cluster.TypeOf(write) == cluster.Event {
			continue
		}
		// This mark makes ticks give way for 3 seconds. Without it they race each watch, which covers more.
		unstructured.RemoveNestedField(write.Object, "status", "watched")
		d.writes = append(d.writes, w.intern(write))
	}
	if l := result.Output.Ledger; l != nil && w.ledger {
		// Events change no decision, so they count as sent and landed.
		l.Sent, l.Unsent = slices.DeleteFunc(l.Sent, func(key string) bool { return strings.HasPrefix(key, "Event ") }), nil
		d.output = string(must(json.Marshal(report.Output{Ledger: l})))
	}
	return d
}

// attempt runs an Operation that is not in s.
func (w *world) attempt(s state, op operation) state {
	d := w.decide(s, op.watched)
	op.attempts++
	op.writes, op.output = d.writes, d.output
	if len(op.writes) == 0 {
		return w.storeStatus(s, op, nil)
	}
	if op.attempts == w.attempts && !w.ledger {
		op.watched = trigger{} // Only a retry or a ledger would ask what it was for.
	}
	return s.withOperation(op)
}

// land applies one write of an Operation.
func (w *world) land(s state, i, j int) state {
	op := s.operations[i]
	write := op.writes[j]
	at, live := s.find(write)
	result := w.apply(live, write, op.ownedOn(write.key), s.minute)
	if result.err != nil {
		w.reached[lostRace] = true
		op.stored = op.applied
		return w.interrupt(w.storeStatus(s, op, result.err), i, op)
	}
	next := s.with(at, result.after)
	w.checkWrite(s, next, at, live)
	op.writes = slices.Delete(slices.Clone(op.writes), j, j+1)
	if w.ledger && op.isTick() && !slices.Contains(op.applied, write.key) {
		op.applied = slices.Sorted(slices.Values(append(slices.Clip(op.applied), write.key)))
	}
	if len(op.ownedOn(write.key)) > 0 {
		w.reached[writtenTwice] = true
	}
	next.operations = slices.Clone(s.operations)
	next.operations[i] = op
	for k := range next.operations {
		other := &next.operations[k]
		other.owned = slices.DeleteFunc(slices.Clone(other.owned), func(entry string) bool {
			key, field, _ := strings.Cut(entry, "\n")
			return key == write.key && (k == i || slices.Contains(result.sent, field))
		})
	}
	if len(op.writes) == 0 && !op.doomed {
		return w.storeStatus(next.withoutOperation(i), op, nil)
	}
	if op.attempts < w.attempts {
		mine := &next.operations[i]
		for _, field := range result.owned {
			mine.owned = append(mine.owned, write.key+"\n"+field)
		}
		slices.Sort(mine.owned)
	}
	if len(op.writes) == 0 {
		return w.interrupt(next, i, next.operations[i])
	}
	return next
}

// interrupt ends an attempt before its last write. An Operation that has left no mark need not wait: its retry is like a new one.
func (w *world) interrupt(s state, i int, op operation) state {
	op.writes, op.output, op.applied, op.doomed = nil, "", op.stored, false
	if op.attempts >= w.attempts || len(op.owned)+len(op.stored) == 0 {
		return s.withoutOperation(i)
	}
	s.operations = slices.Clone(s.operations)
	s.operations[i] = op
	return s
}

// prune takes out the writes whose guards have failed. Where no ledger tells of it, such a write ends its attempt just as a crash does.
func (w *world) prune(s state) state {
	for i := len(s.operations) - 1; i >= 0 && !w.ledger; i-- {
		op := s.operations[i]
		if !slices.ContainsFunc(op.writes, s.refuses) {
			continue
		}
		w.reached[lostRace] = true
		op.writes = slices.DeleteFunc(slices.Clone(op.writes), s.refuses)
		if len(op.writes) == 0 {
			s = w.interrupt(s, i, op)
			continue
		}
		op.doomed = op.attempts < w.attempts
		s.operations = slices.Clone(s.operations)
		s.operations[i] = op
	}
	return s
}

// storeStatus stores what a tick tells the next one.
func (w *world) storeStatus(s state, op operation, err error) state {
	if !w.ledger || !op.isTick() {
		return s
	}
	key := fmt.Sprint(op.output, op.applied, err)
	status, known := w.statuses[key]
	if !known {
		status = w.statusOf(op, err)
		w.statuses[key] = status
	}
	return s.with(atLastTick, status)
}

func (w *world) statusOf(op operation, err error) *object {
	stored := opsv1alpha1.Operation{TypeMeta: metav1.TypeMeta{APIVersion: cluster.Operation.APIVersion, Kind: cluster.Operation.Kind}}
	stored.ObjectMeta = metav1.ObjectMeta{Name: "tick", UID: "tick", ResourceVersion: "2", CreationTimestamp: metav1.NewTime(clock(0)),
		Labels: map[string]string{pipeline.LabelCronOperation: pipeline.TickName(w.policy.GetName())}}
	stored.Status.Pipeline = []opsv1alpha1.PipelineStepStatus{{Step: "report", Output: &runtime.RawExtension{Raw: []byte(op.output)}}}
	for _, key := range op.applied {
		kind, object, _ := strings.Cut(key, " ")
		namespace, name := names.Split(object)
		stored.Status.AppliedResourceRefs = append(stored.Status.AppliedResourceRefs,
			opsv1alpha1.AppliedResourceRef{Kind: kind, Namespace: &namespace, Name: name})
	}
	condition := opsv1alpha1.Complete()
	if err != nil {
		condition = xpv2.ReconcileError(fmt.Errorf("cannot apply desired resource: %w", err))
	} else if out, ok := report.OutputOf(&stored); !ok || tellsNothing(out.Ledger) {
		return nil
	}
	condition.LastTransitionTime = stored.CreationTimestamp
	stored.SetConditions(condition)
	return w.intern(must(cluster.From(stored)))
}

// tellsNothing is true of the ledger of a tick that succeeded, if the next tick would do the same without it.
func tellsNothing(l *ledger.Ledger) bool {
	next := l.Settle(ledger.Outcome{Succeeded: true}, clock(0))
	return len(next.FailedWrites)+len(next.Suspects)+len(next.CreatedJobs) == 0
}
