package run

import (
	"cmp"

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
	return cluster.Update(w.Policy.Spec.Instances.TypeRef, item.Namespace, item.Name, item.UID, item.ResourceVersion)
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

func (w writer) failedWrite() ledger.FailedWrite {
	o := w.update()
	return w.Plan.Ledger.FailedWrites[ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName())]
}

// write queues a stamped write, for the caller to fill in. Even a rollback keeps its guards, and fails at its deadline if it never wins:
// an apply has no narrower guard than the resourceVersion, and without that it would overwrite an edit that no gate has seen.
func (w writer) write(direction plan.Direction) *cluster.Object {
	o := w.update()
	if w.failedWrite().KeepsLosingRaces() {
		w.item.SetMessage(v1alpha1.ReasonWriteRejected,
			"the write has not landed: "+tooBusy+"; it is tried until "+text.Time(w.run.Deadline.Time))
	}
	o.SetAnnotations(map[string]string{v1alpha1.AnnotationLastWrite: plan.StampOf(w.run, direction)})
	w.item.Writes = append(w.item.Writes, o)
	return o
}

// writeValues queues the write of a version and a revision. The only error is cluster.ErrPending.
func (w writer) writeValues(v v1alpha1.Values, direction plan.Direction) error {
	var field policy.FieldPath
	if v.Version != "" {
		field = w.Policy.VersionFor(w.run).Field
	}
	live, owned := w.update(), []any(nil)
	if field.ThroughList() {
		stored, err := w.Reader.Get(cluster.TypeOf(live), live.GetNamespace(), live.GetName())
		if stored == nil || stored.GetUID() != live.GetUID() || olderThan(stored, live) {
			return err
		} else if _, gone := field.Get(stored); gone != nil {
			return nil //nolint:nilerr // The next Operation reads that, and says so.
		}
		live, owned = stored, w.Reader.(cluster.OwnerReader).OwnedFields(stored) //nolint:forcetypeassert // It is a probedReader.
	}
	o := w.write(direction)
	if v.Version != "" {
		field.Set(o, live, owned, w.item.Facts.FieldValue(v))
	}
	SetRevision(o, w.Policy, w.item.Facts.Legacy, v)
	return nil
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

// whyNotLanded explains a write that has not landed by its deadline.
func (w writer) whyNotLanded() string {
	why := cmp.Or(w.failedWrite().Message, "no error is known, so ticks may not have run")
	if w.failedWrite().KeepsLosingRaces() {
		why = tooBusy + "; find the controller that keeps changing it, or make the change yourself"
	}
	return "the write to the instance did not land within " + schedule.FormatDuration(plan.ApplyTimeout) + ": " + why
}
