package run

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A writer makes the writes to one instance, and knows what became of earlier ones. It has no run when it only pins.
type writer struct{ *driver }

func (d *driver) writer() writer { return writer{d} }

// update starts a write to the object that the run changes. Its guards make it fail if anything that the gates read has changed since.
func (w writer) update() *cluster.Object {
	item := w.item
	if h := item.Facts.Holder; h != nil && w.run != nil && w.run.To.Version != "" {
		return cluster.Update(w.Policy.VersionFor(w.run).Holder.Type, h.Namespace, h.Name, h.UID, h.ResourceVersion)
	}
	o := cluster.Update(w.Policy.Spec.Instances.TypeRef, item.Namespace, item.Name, item.UID, item.ResourceVersion)
	for _, f := range fieldsOf(item.Facts.Repeated) {
		cluster.Set(o, f.value, f.field...)
	}
	return o
}

// versionUnknown says why the version that the run moves cannot be read. Nothing is concluded or written meanwhile.
func versionUnknown(item *plan.Item, run *v1alpha1.Run) string {
	if run.To.Version == "" {
		return ""
	}
	return item.Facts.Version.Fault
}

// tooBusy is said of an object whose every write comes too late.
const tooBusy = "the object changes so often that each write is refused as out of date"

func (w writer) ledgerKey() string {
	o := w.update()
	return ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName())
}

func (w writer) failedWrite() ledger.FailedWrite { return w.Plan.Ledger.FailedWrites[w.ledgerKey()] }

// write queues a stamped write, for the caller to fill in.
func (w writer) write(direction plan.Direction) *cluster.Object {
	return w.queue(w.update(), direction)
}

// queue stamps a write. Even a rollback keeps its guards, and fails at its deadline if it never wins:
// an apply has no narrower guard than the resourceVersion, and without that it would overwrite an edit that no gate has seen.
func (w writer) queue(o *cluster.Object, direction plan.Direction) *cluster.Object {
	if w.failedWrite().KeepsLosingRaces() {
		w.item.SetMessage(v1alpha1.ReasonWriteRejected,
			"the write has not landed: "+tooBusy+"; it is tried until "+text.Time(w.run.Deadline.Time))
	}
	cluster.Set(o, plan.StampOf(w.run, direction), "metadata", "annotations", v1alpha1.AnnotationLastWrite)
	w.item.Writes = append(w.item.Writes, o)
	return o
}

func (w writer) hasLanded() (bool, error) { return w.item.Has(w.run.To), nil }

func (w writer) send() (result, error) {
	return stay, w.writeValues(w.run.To, plan.DirectionOf(w.run.Kind))
}

// A fieldValue is one part of a write.
type fieldValue struct {
	field policy.FieldPath
	value any
}

func fieldsOf(settings v1alpha1.SettingValues) (fields []fieldValue) {
	for _, v := range settings.List() {
		fields = append(fields, fieldValue{policy.FieldOf(v), v.Value})
	}
	return fields
}

// writeValues queues the write of a version, a revision and settings. The only error is cluster.ErrPending.
func (w writer) writeValues(v v1alpha1.Values, direction plan.Direction) error {
	fields := fieldsOf(v.Settings)
	if v.Version != "" {
		fields = append(fields, fieldValue{w.Policy.VersionFor(w.run).Field, w.item.Facts.FieldValue(v)})
	}
	o, err := w.withFields(fields)
	if o != nil {
		SetRevision(o, w.Policy, w.item.Facts.Legacy, v)
		w.queue(o, direction)
	}
	return err
}

// withFields is an update that has some fields. It is nil while a list on the way to one cannot be read as the gates have.
// The only error is cluster.ErrPending.
func (w writer) withFields(fields []fieldValue) (*cluster.Object, error) {
	o, live, owned := w.update(), w.update(), []any(nil)
	if slices.ContainsFunc(fields, func(f fieldValue) bool { return f.field.ThroughList() }) {
		stored, err := w.Reader.Get(cluster.TypeOf(live), live.GetNamespace(), live.GetName())
		if stored == nil || stored.GetUID() != live.GetUID() || olderThan(stored, live) {
			return nil, err
		}
		live, owned = stored, w.Reader.(cluster.OwnerReader).OwnedFields(stored) //nolint:forcetypeassert // It is a probedReader.
	}
	for _, f := range fields {
		if _, gone := f.field.GetWritable(live); gone != nil {
			return nil, nil //nolint:nilerr,nilnil // The next Operation reads that, and says so.
		}
		f.field.Set(o, live, owned, f.value)
	}
	return o, nil
}

// olderThan is true of a copy from before the one that the gates have read. Its list would undo what came in between.
func olderThan(o, read *cluster.Object) bool {
	order, err := resourceversion.CompareResourceVersion(o.GetResourceVersion(), read.GetResourceVersion())
	return order < 0 || err != nil && o.GetResourceVersion() != read.GetResourceVersion()
}

// SetRevision puts the revision of v into a write: as a label of the selector if v has a pin, and else as a ref.
func SetRevision(o *cluster.Object, pol *policy.Policy, legacy bool, v v1alpha1.Values) {
	switch {
	case v.Pin != "":
		cluster.Set(o, v.Pin, cluster.MachineryPath(legacy, "compositionRevisionSelector", "matchLabels", pol.Revision.PinLabel)...)
	case v.Revision != "":
		cluster.Set(o, v.Revision, cluster.MachineryPath(legacy, "compositionRevisionRef", "name")...)
	}
}

// unreachable says why writing v would not put the instance on v's revision. It is empty if it would.
func (d *driver) unreachable(v v1alpha1.Values) string {
	if v.Revision == "" {
		return ""
	}
	return d.catalog().Revisions.Unreachable(d.item, v)
}

// rejection is the API server's reason for refusing the run's write. A write that fails for a passing reason is tried until the deadline.
func (w writer) rejection() string {
	if failed := w.failedWrite(); failed.Refused && w.Plan.Now.Before(failed.Until) {
		return failed.Message
	}
	return ""
}

// dropEarlierRefusal keeps upkeep from the blame for another write to its instance, and from that one's back-off.
func (w writer) dropEarlierRefusal() {
	if plan.IsUpkeep(w.run.To) && w.failedWrite().RefusedBy(w.run.StartedAt.Time) {
		delete(w.Plan.Ledger.FailedWrites, w.ledgerKey())
	}
}

// whyNotLanded explains a write that has not landed by its deadline.
func (w writer) whyNotLanded() string {
	why := cmp.Or(w.failedWrite().Message, "no error is known, so ticks may not have run")
	if w.failedWrite().KeepsLosingRaces() {
		why = tooBusy + "; find the controller that keeps changing it, or make the change yourself"
	}
	return "the write to the instance did not land within " + schedule.FormatDuration(plan.ApplyTimeout) + ": " + why
}
