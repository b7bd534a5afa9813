package selection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/crossplane/function-sdk-go/response"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxLookups bounds how many records without a listed instance one tick looks into.
const maxLookups = 500

// A reader gathers instances, their composites and their records.
type reader struct {
	*step.Call
	gatherer  *gather.Gatherer
	calendars gather.Calendars
	kind      v1alpha1.TypeRef
	// composites is filled only when the whole fleet is read.
	composites        map[string]*cluster.Object
	compositesPending error
	// noXRD is true once the kind is known not to be a claim.
	noXRD bool
	// arrivals are put aside until it is known what other policies have on them.
	arrivals []arrival
	// cameBack is true of a policy that has been away. tookOver is true once an instance goes on with another policy's record.
	cameBack, tookOver bool
}

func newReader(c *step.Call, calendars gather.Calendars, others []*v1alpha1.MaintenancePolicy) (r *reader, err error) {
	r = &reader{Call: c, calendars: calendars, kind: c.Policy.Spec.Instances.TypeRef, cameBack: cameBack(c.Plan, c.Policy)}
	if known := c.Plan.Fleet.Status.Composite; known != nil && cluster.GVK(known.Claim) != cluster.GVK(r.kind) {
		c.Plan.Fleet.Status.Composite = nil
	}
	r.gatherer = gather.New(c.Plan, c.Policy, others, calendars, c)
	// A forecast has a memo where it runs no other policy for the kind, so the runs of those would never end in it.
	if c.Memo == nil {
		err = r.gatherer.Neighbours.Read()
	}
	return r, err
}

// readAll asks for everything at once, so that the fleet crosses the wire only once.
func (r *reader) readAll(pending error) error {
	matchLabels := r.Policy.MatchLabels()
	instances, errInstances := r.List(r.kind, "", matchLabels)
	objects, errRecords := r.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: r.Policy.Name})
	copies, errCopies := r.listCopies()
	if err := cmp.Or(r.listComposites(), pending, errInstances, errRecords, errCopies); err != nil {
		return err
	}
	// Records are the larger, with their histories, so it is they that are read one at a time.
	unmatched, selected := map[string]*cluster.Object{}, 0
	for instance := range instances {
		if r.gatherer.Covers(instance) {
			selected++
		}
		if r.Policy.Rehearsal != nil && instance.GetNamespace() == "" {
			if r.refuseRehearsal(); r.Plan.Standstill != nil {
				return nil
			}
			copies = nil
		}
		if selected > plan.MaxInstances {
			r.Plan.StandStill(v1alpha1.ReasonFleetTooLarge, fmt.Sprintf(
				"policy %s covers more than %d instances, so nothing is changed; split them over several policies by matchLabels", r.Policy.Name, plan.MaxInstances))
			return nil
		}
		key := names.Key(r.recordOf(instance))
		unmatched[key] = r.elder(unmatched[key], instance)
	}
	r.gatherer.Neighbours.Expect(len(unmatched))
	strays := map[string]*cluster.Object{}
	for record := range objects {
		key := names.Key(record.GetNamespace(), record.GetName())
		if instance := unmatched[key]; instance != nil {
			pending = cmp.Or(r.add(instance, record), pending)
			delete(unmatched, key)
		} else {
			strays[key] = record
		}
	}
	for _, instance := range unmatched {
		pending = cmp.Or(r.addUnmatched(instance), pending)
	}
	pending = cmp.Or(r.readStrays(strays, len(matchLabels) > 0), r.addArrivals(), r.readCopies(copies), pending)
	// The cache lists in no order, and the same fleet must give the same decisions.
	slices.SortFunc(r.Plan.Items, func(a, b *plan.Item) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return pending
}

// addUnmatched looks for a record by name where there must be one, which may have lost its label:
// the instance has a slot, or creating the record has met a conflict.
func (r *reader) addUnmatched(instance *cluster.Object) error {
	namespace, name := r.recordOf(instance)
	write, failed := r.Plan.Ledger.FailedWrites[ledger.Key(v1alpha1.KindRecord, namespace, name)]
	uid := instance.GetUID()
	if (!failed || write.Refused) && !slices.ContainsFunc(r.Plan.Fleet.Status.Slots, func(s v1alpha1.Slot) bool { return s.UID == uid }) {
		return r.add(instance, nil)
	}
	record, err := r.Get(cluster.Record, namespace, name)
	return r.addFetched(instance, record, err)
}

// elder settles which of two instances has a record's name that both would get. The other is counted, and left alone.
func (r *reader) elder(a, b *cluster.Object) *cluster.Object {
	if a == nil {
		return b
	}
	if cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName())) > 0 {
		a, b = b, a
	}
	r.Plan.Items = append(r.Plan.Items, gather.Unreadable(b))
	response.Warning(r.Response, fmt.Errorf("%s is not maintained, because its record would have the name of that of %s; give one of them a shorter name",
		names.Key(b.GetNamespace(), b.GetName()), names.Key(a.GetNamespace(), a.GetName())))
	return a
}

func (r *reader) recordOf(instance *cluster.Object) (namespace, name string) {
	return r.Policy.RecordNamespaceOf(instance.GetNamespace()), names.Record(r.Policy.Name, instance.GetName())
}

// readStrays deals with records whose instance was not listed: it is gone, or lost a label.
func (r *reader) readStrays(records map[string]*cluster.Object, filtered bool) error {
	var strays []*v1alpha1.StoredRecord
	for _, key := range slices.Sorted(maps.Keys(records)) {
		record, err := cluster.As[v1alpha1.StoredRecord](records[key])
		if err == nil && (record.Status.Phase != v1alpha1.PhaseUnmanaged || record.Status.Run != nil) {
			strays = append(strays, record)
		}
	}
	// Runs in flight are never put off, or their slots would look deserted.
	idle := func(record *v1alpha1.StoredRecord) bool { return record.Status.Run == nil }
	inFlight := slices.DeleteFunc(slices.Clone(strays), idle)
	strays = slices.DeleteFunc(strays, func(record *v1alpha1.StoredRecord) bool { return !idle(record) })
	var pending error
	for _, record := range append(inFlight, strays[:min(len(strays), maxLookups)]...) {
		var instance *cluster.Object
		if filtered {
			var err error
			if instance, err = r.Get(r.kind, record.Namespace, record.Spec.Instance.Name); err != nil {
				pending = err
				continue
			}
		}
		if key := names.Key(record.Namespace, record.Name); instance != nil && names.Key(r.recordOf(instance)) == key {
			pending = cmp.Or(r.add(instance, records[key]), pending)
		} else if err := record.Status.Unpack(); err != nil {
			response.Warning(r.Response, fmt.Errorf("cannot read %s %q: %w", v1alpha1.KindRecord, key, err))
		} else if item := r.gatherer.Orphan((*v1alpha1.MaintenanceRecord)(record)); item != nil {
			r.Plan.Items = append(r.Plan.Items, item)
		}
	}
	return pending
}

// readOne reads the instance that a watched object is, or is about.
func (r *reader) readOne(watched *cluster.Object) error {
	if watched == nil {
		return r.findGone()
	}
	namespace, name := watched.GetNamespace(), watched.GetName()
	switch t := cluster.TypeOf(watched); {
	case cluster.SameKind(t, cluster.Record):
		name = cluster.String(watched, "spec", "instance", "name")
	case !cluster.SameKind(t, r.kind):
		namespace, name = names.Split(watched.GetAnnotations()[v1alpha1.AnnotationInstance])
	}
	if name == "" {
		return nil
	}
	instance, err := r.Get(r.kind, namespace, name)
	if err != nil {
		return err
	}
	if instance == nil {
		return r.findGone()
	}
	recordNamespace, recordName := r.recordOf(instance)
	record, errRecord := r.Get(cluster.Record, recordNamespace, recordName)
	return r.addFetched(instance, record, errRecord)
}

// addFetched is add for a record that may still be on its way. Until it is here, the instance is not taken for a new one.
func (r *reader) addFetched(instance, record *cluster.Object, pending error) error {
	if pending == nil {
		return r.add(instance, record)
	}
	if composite, err := r.compositeOf(instance); err == nil {
		_, _ = r.gatherer.Item(instance, composite, nil) // It asks for all else that the instance needs.
	}
	return pending
}

// findGone looks for deleted slot holders. A deletion's Operation is not told what was deleted.
func (r *reader) findGone() error {
	var pending error
	for _, slot := range r.Plan.Fleet.Status.Slots {
		namespace, name := names.Split(slot.Instance)
		instance, err := r.Get(r.kind, namespace, name)
		// One with another UID may have been restored with its run, which only its record can tell.
		if pending = cmp.Or(pending, err); instance == nil {
			r.Plan.Gone = append(r.Plan.Gone, slot.UID)
		}
	}
	return pending
}

func (r *reader) add(instance, stored *cluster.Object) error {
	composite, pending := r.compositeOf(instance)
	objects := [3]*cluster.Object{instance, composite, stored}
	if item := r.Memo.Recall(objects); item != nil {
		r.Plan.Items = append(r.Plan.Items, item)
		return nil
	}
	var record *v1alpha1.MaintenanceRecord
	if stored != nil {
		var err error
		if record, err = cluster.As[v1alpha1.MaintenanceRecord](stored); err != nil {
			// Nothing is known of this instance's run, so it keeps any slot and is left alone.
			r.Plan.Items = append(r.Plan.Items, gather.Unreadable(instance))
			response.Warning(r.Response, err)
			return pending
		}
	}
	// Its former records are asked for together with its composite, because Crossplane allows a step only five rounds of requirements.
	if r.gatherer.Neighbours.MayHaveMoved(instance, record, r.cameBack) {
		r.arrivals = append(r.arrivals, arrival{instance, composite, record, pending != nil})
		return pending
	}
	if pending != nil {
		return pending
	}
	item, err := r.gatherer.Item(instance, composite, record)
	r.Memo.Remember(r.gatherer, objects, item)
	if item != nil {
		r.Plan.Items = append(r.Plan.Items, item)
	}
	return err
}

// compositeOf takes the composite's kind from the XRD, never from the claim.
func (r *reader) compositeOf(claim *cluster.Object) (*cluster.Object, error) {
	name, fleet := cluster.CompositeName(claim), &r.Plan.Fleet.Status
	if name != "" && fleet.Composite == nil {
		if err := r.findCompositeKind(); err != nil {
			return nil, err
		}
	}
	if name == "" || fleet.Composite == nil || r.compositesPending != nil {
		return nil, r.compositesPending
	}
	composite := r.composites[name]
	if r.composites == nil {
		var err error
		if composite, err = r.Get(fleet.Composite.TypeRef, "", name); err != nil {
			return nil, err
		}
	}
	if !cluster.Binds(composite, claim) {
		return nil, nil //nolint:nilnil // It is no bound claim.
	}
	return composite, nil
}

func (r *reader) findCompositeKind() error {
	if r.noXRD {
		return nil
	}
	xrds, err := r.List(cluster.XRD, "", nil)
	if err != nil {
		return err
	}
	r.Plan.Fleet.Status.Composite = cluster.CompositeKindOf(r.kind, xrds)
	r.noXRD = r.Plan.Fleet.Status.Composite == nil
	return r.listComposites()
}

func (r *reader) listComposites() error {
	kind := r.Plan.Fleet.Status.Composite
	if kind == nil || !r.Plan.Can.SeeFleet {
		return nil
	}
	composites, err := r.List(kind.TypeRef, "", nil)
	r.compositesPending = err
	r.composites = map[string]*cluster.Object{}
	for composite := range composites {
		r.composites[composite.GetName()] = composite
	}
	return err
}
