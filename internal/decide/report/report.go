package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// MaxWrites is for a fast cluster. A slow one gets as many as there is time for.
	MaxWrites = 1000
	// One write in idleShare is kept for idle instances, so that runs in flight cannot starve them.
	idleShare   = 10
	maxRejected = 100
)

// Output is what the step leaves in its Operation's status.
type Output struct {
	Writes int `json:"writes"`
	// Idle is true of a tick that has read no instance, because none had anything to do.
	Idle bool `json:"idle,omitempty"`
	// Deferred counts the instances whose writes were put off to a later Operation.
	Deferred int `json:"deferred,omitempty"`
	// Unread counts the instances for whose expressions there was no time.
	Unread  int             `json:"unread,omitempty"`
	Counts  v1alpha1.Counts `json:"counts,omitzero"`
	Request *RequestOutput  `json:"request,omitempty"`
	Ledger  *ledger.Ledger  `json:"ledger,omitempty"`
}

// A Size is the room for writes in a response, and how to measure one.
type Size struct {
	Room int
	Of   func(*cluster.Object) int
}

// ErrRecordMoved asks for a watch's Operation to be tried again.
var ErrRecordMoved = errors.New("the record changed while it was being decided; the next attempt reads it again")

type reporter struct {
	work.Context
	size     Size
	writes   []*cluster.Object
	deferred int
	// rewrite marks the items whose record must be written.
	rewrite map[*plan.Item]bool
	// fleetNews is what this tick has added to the fleet's log.
	fleetNews []v1alpha1.News
	// alone is true of a watch that writes an instance, and so nothing else.
	alone bool
}

// Report returns the writes of the Operation. Policy is nil if the plan stands still.
func Report(c work.Context, size Size) ([]*cluster.Object, Output, error) {
	p, r := c.Plan, &reporter{Context: c, size: size, rewrite: map[*plan.Item]bool{}}
	if p.Idle {
		// The empty ledger keeps the next tick from reading that of an old, failed one.
		return nil, Output{Idle: true, Ledger: &ledger.Ledger{Pace: p.Ledger.Pace}}, nil
	}
	if p.Standstill != nil {
		return r.standstill()
	}
	if err := run.Expire(c); err != nil {
		return nil, Output{}, err
	}
	for _, item := range p.Items {
		awaitsTurn := slices.ContainsFunc(item.Writes, func(o *cluster.Object) bool { return p.Ledger.AwaitsTurn(Key(o)) })
		if awaitsTurn && item.Status.Run != nil {
			run.RestartClock(c, item)
		}
	}
	assessor := assess.New(p, c.Policy)
	settle(assessor)
	out := Output{Unread: p.Unread}
	var wanted []string
	var due []*plan.Item
	switch {
	case p.Request != nil:
		out.Request = requestOutput(p, c.Policy)
	case p.Can.Oversee():
		count(p)
		noteHalts(p)
		out.Counts = p.Fleet.Status.Counts
		due = r.due()
		r.noteTrouble()
		r.noteShortage()
		r.fleetNews = addFleetNews(assessor)
	default:
		due = r.due()
	}
	if !r.alone {
		fleet, err := r.fleet()
		if err != nil {
			return nil, out, err
		}
		r.add(fleet)
	}
	if err := r.addItems(due); err != nil {
		return nil, out, err
	}
	for _, o := range r.writes {
		wanted = append(wanted, Key(o))
	}
	sent := r.admit(wanted)
	if p.Can.Oversee() {
		out.Ledger = new(p.Ledger.Sending(sent, wanted))
	}
	out.Writes, out.Deferred = len(r.writes), r.deferred
	return r.writes, out, nil
}

// standstill writes only the reason, to the fleet and to the records of runs in flight.
func (r *reporter) standstill() ([]*cluster.Object, Output, error) {
	p := r.Plan
	// A policy that is gone must not bring its fleet back.
	if !p.Can.Oversee() || p.Standstill.Reason == v1alpha1.ReasonPolicyMissing && !p.Fleet.Exists() {
		return nil, Output{}, nil
	}
	p.Fleet.Status.Reason, p.Fleet.Status.Message = p.Standstill.Reason, text.Clip(p.Standstill.Message, 4*text.MaxMessage)
	var err error
	r.writes, err = r.fleet()
	// The records follow in a later tick, so that one which cannot be written does not keep the reason off the fleet.
	if err == nil && len(r.writes) == 0 && len(p.Fleet.Status.Slots) > 0 {
		err = r.sayStandingStill(p.Standstill)
	}
	return r.writes, Output{Writes: len(r.writes), Unread: p.Unread}, err
}

// Key identifies a write, in a response and in the ledger.
func Key(o *cluster.Object) string { return ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName()) }

func (r *reporter) recordKey(item *plan.Item) string {
	namespace, name := r.recordName(item)
	return ledger.Key(v1alpha1.KindRecord, namespace, name)
}

// due chooses the items to write. Repairs come first, and runs in flight before those that start, so that a slow cluster begins
// no more than it can carry on. Within each group the order changes with time.
func (r *reporter) due() []*plan.Item {
	var repairs, begun, starting, idle []*plan.Item
	turn := map[*plan.Item]string{}
	written := r.Plan.Ledger.Written()
	for _, item := range r.Plan.Items {
		record := r.recordKey(item)
		backedOff := r.Plan.Now.Before(r.Plan.Ledger.FailedWrites[record].Until)
		if r.writeOnce(item, record, written) && !backedOff && changed(item) {
			r.rewrite[item] = true
		} else if len(item.Writes)+len(item.Untold) == 0 {
			continue
		}
		turn[item] = names.Hash(item.Key(), text.Time(r.Plan.Now))
		switch {
		case plan.Repairs(item.Status.Run):
			repairs = append(repairs, item)
		case item.Record.Run != "":
			begun = append(begun, item)
		case item.Status.Run != nil:
			starting = append(starting, item)
		default:
			idle = append(idle, item)
		}
	}
	for _, group := range [][]*plan.Item{repairs, begun, starting, idle} {
		slices.SortFunc(group, func(a, b *plan.Item) int { return cmp.Compare(turn[a], turn[b]) })
	}
	room := allowedWrites(r.Plan)
	reserved := min(len(idle), room/idleShare)
	due := slices.Concat(repairs, idle[:reserved], begun, starting, idle[reserved:])
	for i, item := range due {
		room -= len(item.Writes) + len(item.Events) + len(item.Untold)
		if r.rewrite[item] {
			room--
		}
		if room < 0 && i > 0 {
			r.deferred = len(due) - i
			return due[:i]
		}
	}
	return due
}

func (r *reporter) addItems(due []*plan.Item) (pending error) {
	for _, item := range due {
		pending = cmp.Or(r.dropSecondWrites(item), pending)
		switch writes, err := r.itemWrites(item); {
		case errors.Is(err, cluster.ErrPending):
			pending = err // The other records are asked for in the same call.
		case errors.Is(err, ErrRecordMoved) && r.Plan.Can.Oversee():
			// Someone else has just advanced it.
		case err != nil:
			return err
		case !r.add(writes):
			r.deferred++
		}
	}
	return pending
}

func (r *reporter) itemWrites(item *plan.Item) ([]*cluster.Object, error) {
	if !r.rewrite[item] {
		untold, err := r.events(item, nil)
		return slices.Concat(item.Writes, untold), err
	}
	stored, err := r.storedRecord(item)
	if err != nil {
		return nil, err
	}
	warnOfMistake(item, stored.Status)
	record, errRecord := r.record(item, stored)
	events, errEvents := r.events(item, item.Events)
	return slices.Concat(item.Writes, events, []*cluster.Object{record}), cmp.Or(errRecord, errEvents)
}

// storedRecord is empty if there is none. An inherited status stands in for its own, so that all that the plan leaves out
// comes from the record under the former policy.
func (r *reporter) storedRecord(item *plan.Item) (stored *v1alpha1.MaintenanceRecord, err error) {
	stored = &v1alpha1.MaintenanceRecord{}
	if item.Record.Exists() {
		namespace, name := r.recordName(item)
		stored, err = r.readAgain(namespace, name, item.Record.ResourceVersion)
	}
	if from := item.Record.Inherited; from != nil {
		former, errFormer := r.readAgain(from.Namespace, from.Name, from.ResourceVersion)
		if err != nil || errFormer != nil {
			return nil, cmp.Or(err, errFormer)
		}
		former.Status.Conditioned = stored.Status.Conditioned // They are about one object and its generation.
		stored.Status = former.Status
		stored.Status.News = nil // The former policy's receivers have had it.
	}
	return stored, err
}

// readAgain fails unless a record is still as Select has read it.
func (r *reporter) readAgain(namespace, name, resourceVersion string) (*v1alpha1.MaintenanceRecord, error) {
	object, err := r.Reader.Get(cluster.Record, namespace, name)
	if object == nil || object.GetResourceVersion() != resourceVersion {
		return nil, cmp.Or(err, ErrRecordMoved)
	}
	return cluster.As[v1alpha1.MaintenanceRecord](object)
}

// add takes all of writes, or none if they do not fit.
func (r *reporter) add(writes []*cluster.Object) bool {
	size := 0
	for _, o := range writes {
		size += r.size.Of(o)
	}
	if size > r.size.Room {
		return false
	}
	r.size.Room -= size
	r.writes = append(r.writes, writes...)
	return true
}

// admit drops the writes that the ledger advises against.
func (r *reporter) admit(wanted []string) (sent []string) {
	admitted := r.Plan.Ledger.Admit(wanted, r.Plan.Now)
	r.writes = slices.DeleteFunc(r.writes, func(o *cluster.Object) bool { return !admitted[Key(o)] })
	return slices.DeleteFunc(slices.Clone(wanted), func(key string) bool { return !admitted[key] })
}

// noteTrouble puts on the fleet what no record can say, or what all of them say.
func (r *reporter) noteTrouble() {
	fleet, failedWrites := &r.Plan.Fleet.Status, r.Plan.Ledger.FailedWrites
	fleet.Rejected = nil
	for _, item := range r.Plan.Items {
		if len(failedWrites) == 0 || len(fleet.Rejected) >= maxRejected {
			break
		}
		for _, object := range []string{r.recordKey(item), ledger.Key(r.Policy.Spec.Instances.Kind, item.Namespace, item.Name)} {
			if failedWrite := failedWrites[object]; failedWrite.Lasting() {
				fleet.Rejected = append(fleet.Rejected, v1alpha1.RejectedWrite{Object: object, Instance: item.Key(), Message: failedWrite.Message})
			}
		}
	}
	switch {
	case r.Plan.Policy.Invalid != "":
		fleet.Reason, fleet.Message = v1alpha1.ReasonInvalidPolicy, text.Clip(r.Plan.Policy.Invalid, 4*text.MaxMessage)
	case r.Plan.CalendarFault != nil:
		fleet.Reason, fleet.Message = r.Plan.CalendarFault.Reason, text.Clip(r.Plan.CalendarFault.Message, 4*text.MaxMessage)
	case !slices.Contains([]v1alpha1.Reason{"", v1alpha1.ReasonRolloutStalled, v1alpha1.ReasonCopyLeft, v1alpha1.ReasonApprovalNeeded}, fleet.Reason):
	case fleet.SourceError != "":
		fleet.Reason, fleet.Message = v1alpha1.ReasonSourceUnavailable, fleet.SourceError
	case fleet.MetricsError != "":
		fleet.Reason, fleet.Message = v1alpha1.ReasonMetricsUnavailable, fleet.MetricsError
	case len(fleet.Rejected) > 0:
		fleet.Reason, fleet.Message = v1alpha1.ReasonWriteRejected, advice.Message(
			fmt.Sprintf("the API server rejects the write to %s: %s", fleet.Rejected[0].Object, fleet.Rejected[0].Message),
			advice.Offer{Purpose: "list all rejected writes", Command: advice.Kubectl("get", "maintenancefleet", r.Policy.Name, "-o", "jsonpath={.status.rejected}")})
	}
}

// OutputOf finds Report's output in an Operation's status.
func OutputOf(op *opsv1alpha1.Operation) (Output, bool) {
	for _, step := range op.Status.Pipeline {
		var out Output
		if step.Output != nil && json.Unmarshal(step.Output.Raw, &out) == nil && (out.Ledger != nil || out.Request != nil) {
			return out, true
		}
	}
	return Output{}, false
}

// writeOnce keeps an Operation from writing an instance or a record a second time, and tells whether
// the item's record may be written. All attempts of an Operation are one field manager, so a second
// apply would remove what the first had set and it leaves out: a pin, say, or a record's spec.
func (r *reporter) writeOnce(item *plan.Item, recordKey string, written sets.Set[string]) bool {
	toInstance := r.toInstance(item)
	if r.Plan.Can.SeeFleet {
		item.Writes = slices.DeleteFunc(item.Writes, func(o *cluster.Object) bool { return toInstance(o) && written.Has(Key(o)) })
		return !written.Has(recordKey)
	}
	// A watch cannot read its earlier attempts. It sends such a write alone, so that it is over once that lands.
	at := slices.IndexFunc(item.Writes, toInstance)
	if at >= 0 {
		item.Writes, r.alone = item.Writes[at:at+1], true
	}
	return at < 0
}

// dropSecondWrites is writeOnce for a ledger that may be out of date: the instance itself shows who has written it.
// A copy that is too old to show that fails the write's guard. The only error is cluster.ErrPending.
func (r *reporter) dropSecondWrites(item *plan.Item) (pending error) {
	cached, toInstance := r.Plan.Cached, r.toInstance(item)
	reader, ok := r.Reader.(cluster.ManagerReader)
	if cached == nil || !ok {
		return nil
	}
	item.Writes = slices.DeleteFunc(item.Writes, func(o *cluster.Object) bool {
		if !toInstance(o) {
			return false
		}
		managers, err := reader.Managers(cluster.TypeOf(o), o.GetNamespace(), o.GetName())
		pending = cmp.Or(pending, err)
		return len(cached.Managers) == 0 || sets.New(managers...).HasAny(cached.Managers...)
	})
	return pending
}

// toInstance is a test for a write to an item's instance, or to the object that has its version.
func (r *reporter) toInstance(item *plan.Item) func(*cluster.Object) bool {
	own := ledger.Key(r.Policy.Spec.Instances.Kind, item.Namespace, item.Name)
	return func(o *cluster.Object) bool { return stamped(o) || Key(o) == own }
}

// stamped is true of a run's write to an instance, or to the object that has its version.
func stamped(o *cluster.Object) bool {
	return cluster.String(o, "metadata", "annotations", v1alpha1.AnnotationLastWrite) != ""
}
