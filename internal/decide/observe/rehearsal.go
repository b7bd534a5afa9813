package observe

import (
	"cmp"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// ofInputs marks a digest of what a copy is made from. Earlier releases stored one of the whole spec, and their rehearsals carry on.
const ofInputs = "inputs-"

// readRehearsals notes what a rehearsal would be of.
func (o *Observer) readRehearsals(item *plan.Item, s subject) {
	rules, f := o.Policy.Rehearsal, &item.Facts
	if rules == nil {
		item.Status.Rehearsed, item.Status.RehearsalSetback = nil, nil
		return
	}
	if setback := item.Status.RehearsalSetback; setback != nil {
		if setback.To != (v1alpha1.Values{}) && item.Has(setback.To) || o.retried(item, setback.At, plan.Targets(setback.To)...) {
			item.Status.RehearsalSetback = nil
		}
	}
	f.Spec = ofInputs + plan.Digest([]any{f.Values(), rules.Inputs(s.instance)})
	if r := item.Status.Rehearsal; r != nil && !strings.HasPrefix(r.Spec, ofInputs) {
		item.Status.Rehearsal = r.DeepCopy()
		item.Status.Rehearsal.Spec = f.Spec
	}
}

// Copy reads the copy of an instance's rehearsal as an instance is read in a run. The only error is cluster.ErrPending.
func (o *Observer) Copy(item *plan.Item, object, composite *cluster.Object) error {
	copied := &plan.Item{Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion()}
	copied.Status.Run = &item.Status.Rehearsal.Run
	s := subject{instance: object, composite: composite, version: o.Policy.Version, vars: expr.Vars{expr.Instance: object.Object, expr.Now: o.Plan.Now}}
	pending := o.readRelated(copied, &s)
	o.readVersion(copied, &s)
	o.readRevision(copied, s)
	o.readHealth(copied, s)
	copied.Facts.Deleting = object.GetDeletionTimestamp() != nil
	copied.Status, copied.Holds, item.Copy = v1alpha1.RecordStatus{}, nil, copied
	return pending
}

// rehearsalID is empty for none.
func rehearsalID(r *v1alpha1.Rehearsal) string { return cmp.Or(r, &v1alpha1.Rehearsal{}).Run.ID }
