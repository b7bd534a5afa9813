package run

import (
	"cmp"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Adopt pins instances that follow revisions or Git by themselves to what they run, and settings to what is desired.
// That changes nothing in the service, so it needs no window, slot or backup.
// It is also what makes a suspension hold: an instance that is not pinned goes on changing.
// The only error is cluster.ErrPending.
func Adopt(c work.Context) (pending error) {
	p, pol, driverOf := c.Plan, c.Policy, drivers(c)
	if pol.Observe || !p.Can.Write {
		return nil
	}
	for _, item := range p.Items {
		// A claim's guard protects the write only once the claim has heard of its composite's revision.
		if !item.NeedsPin() || item.Untouched || item.Status.Run != nil || item.Facts.Lagging {
			continue
		}
		if hold := item.FirstHold(func(h plan.Hold) bool { return keepsFromPin(item, h) }); hold != nil {
			if hold.Is(v1alpha1.ReasonPaused, v1alpha1.ReasonPolicySuspended) {
				item.AddRemark(plan.AboutNextChange,
					"it is not pinned meanwhile, so it takes what Git or a new revision brings without a window or a backup")
			}
			continue
		}
		// The two have a write each, so that a refusal has one cause.
		if !item.Facts.Unpinned.IsZero() {
			pending = cmp.Or(driverOf(item).pinSettings(), pending)
			continue
		}
		w := driverOf(item).writer()
		if why := w.rejection(); why != "" {
			item.AddRemark(plan.AboutNextChange, "the write was rejected: "+why)
			continue
		}
		if pin := item.NoTarget.Target; pin.Version != "" {
			// It has no stamp, because the field is not in Git and nobody would undo it.
			o := w.update()
			cluster.Set(o, item.Facts.FieldValue(pin), pol.Version.Field...)
			item.Writes = append(item.Writes, o)
			continue
		}
		if item.Facts.Stamp == plan.Adopted {
			item.AddRemark(plan.AboutNextChange, "it was pinned once and is not pinned again, because someone undid that; "+
				"take the update policy out of Git, then remove the annotation "+v1alpha1.AnnotationLastWrite)
			continue
		}
		if w.failedWrite().KeepsLosingRaces() {
			item.AddRemark(plan.AboutNextChange, tooBusy)
		}
		o := w.update()
		o.SetAnnotations(map[string]string{v1alpha1.AnnotationLastWrite: plan.Adopted})
		if pin := w.catalog().Revisions.PinOf(item); pin != "" {
			SetRevision(o, pol, item.Facts.Legacy, v1alpha1.Values{Pin: pin})
		} else {
			SetRevision(o, pol, item.Facts.Legacy, v1alpha1.Values{Revision: item.Facts.Revision})
			cluster.Set(o, "Manual", cluster.MachineryPath(item.Facts.Legacy, "compositionUpdatePolicy")...)
		}
		item.Writes = append(item.Writes, o)
	}
	return pending
}

// keepsFromPin is true of a hold under which nothing at all may be written. The suspension of one instance only asks that it not change.
func keepsFromPin(item *plan.Item, h plan.Hold) bool {
	return item.Applies(plan.Order{Kind: v1alpha1.RunRestore}, h) &&
		!h.Is(v1alpha1.ReasonSuspended, v1alpha1.ReasonInvalidSuspension, v1alpha1.ReasonSuspendedByRule)
}
