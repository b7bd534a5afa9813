package run

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// update starts a write to the object that the run changes. Its guards make it fail if anything that the gates read has changed since.
func (d *driver) update() *cluster.Object {
	item := d.item
	if h := item.Facts.Holder; h != nil && d.run != nil && d.run.To.Version != "" {
		return cluster.Update(d.Policy.Version.Holder.Type, h.Namespace, h.Name, h.UID, h.ResourceVersion)
	}
	return cluster.Update(d.Policy.Spec.Instances.TypeRef, item.Namespace, item.Name, item.UID, item.ResourceVersion)
}

// write queues a stamped write, for the caller to fill in.
func (d *driver) write(direction plan.Direction) *cluster.Object {
	o := d.update()
	o.SetAnnotations(map[string]string{v1alpha1.AnnotationLastWrite: plan.StampOf(d.run, direction)})
	d.item.Writes = append(d.item.Writes, o)
	return o
}

func (d *driver) writeValues(v v1alpha1.Values, direction plan.Direction) {
	o := d.write(direction)
	if v.Version != "" {
		cluster.Set(o, v.Version, d.Policy.Version.Field...)
	}
	SetRevision(o, d.Policy, d.item.Facts.Legacy, v)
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
func (d *driver) rejection() string {
	o := d.update()
	if failed, rejected := d.Plan.Ledger.Rejection(ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName()), d.Plan.Now); rejected && failed.Refused {
		return failed.Message
	}
	return ""
}

// ensure is task.Ensure for a Job or a restore. The run remembers only the last one that it has sent.
func (d *driver) ensure(spec task.Spec, seen *bool) (task.State, string, error) {
	progress := task.Progress{Seen: *seen}
	if sent := d.run.Sent; sent != nil && sent.Name == spec.Name {
		progress.SentAt = &sent.At
	}
	state, message, err := task.Ensure(d.Context, d.item, spec, &progress)
	if *seen = progress.Seen; progress.SentAt != nil {
		d.run.Sent = &v1alpha1.Sent{Name: spec.Name, At: *progress.SentAt}
	}
	return state, message, err
}
