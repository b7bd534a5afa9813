package selection

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxByName is the number of records under other policies from which it is cheaper to list them.
const maxByName = 1000

// An arrival is an instance that may have come from another policy. Own is its record under this one, or nil.
type arrival struct {
	instance, composite *cluster.Object
	own                 *v1alpha1.MaintenanceRecord
	awaitsComposite     bool
}

// cameBack is true of a policy that was deleted and applied again, or has ceased to observe. Another may have had its instances meanwhile.
func cameBack(p *plan.Plan, pol *policy.Policy) bool {
	last, known := policy.LastValidSpec(p.Fleet.Status)
	return known && (p.Fleet.Status.LastValidPolicy.UID != p.Policy.UID || policy.Observes(last) && !pol.Observe)
}

// addArrivals adds those instances, each with what its last policy knew. A steady fleet has none, and so reads nothing more.
func (r *reader) addArrivals() error {
	if len(r.arrivals) == 0 {
		return nil
	}
	formers, records, pending := r.findFormers()
	sources, inherited := map[string]bool{}, map[*plan.Item]*gather.FormerPolicy{}
	for _, a := range r.arrivals {
		if a.awaitsComposite {
			pending = cluster.ErrPending
			continue
		}
		var from *gather.FormerPolicy
		newest, moved := a.own, false
		for i := range formers {
			former := &formers[i]
			record, err := cluster.As[v1alpha1.MaintenanceRecord](cmp.Or(records[names.Key(former.RecordOf(a.instance))], &cluster.Object{}))
			if err != nil || !r.gatherer.Neighbours.Precedes(former, record, a.instance) {
				continue
			}
			if sources[former.Name], moved = true, true; gather.Newer(record, newest, newest == a.own) {
				from, newest = former, record
			}
		}
		// While the records are on their way, this asks for all else that the instance needs.
		item, err := r.gatherer.Heir(a.instance, a.composite, a.own, newest, from)
		if pending = cmp.Or(pending, err); item == nil {
			continue
		}
		if r.Plan.Items = append(r.Plan.Items, item); moved {
			r.tookOver, inherited[item] = r.tookOver || from != nil, from
		}
	}
	if pending == nil {
		r.takeOver(slices.DeleteFunc(slices.Clone(formers), func(f gather.FormerPolicy) bool { return !sources[f.Name] }), inherited)
	}
	return pending
}

// findFormers has the policies that the arrivals may have had, and their records under those.
func (r *reader) findFormers() (formers []gather.FormerPolicy, records map[string]*cluster.Object, pending error) {
	crowded := r.gatherer.Neighbours.Crowded()
	if crowded {
		// Most arrivals are simply new, and then hundreds of fleets need not be read.
		if records, pending = r.recordsOfArrivals(); len(records) == 0 {
			return nil, nil, pending
		}
	}
	fleets, err := r.List(cluster.Fleet, "", nil)
	if formers = r.gatherer.Neighbours.FormerPolicies(fleets); !crowded {
		records, pending = r.formerRecords(formers)
	}
	return formers, records, cmp.Or(err, pending)
}

func (r *reader) recordsOfArrivals() (records map[string]*cluster.Object, pending error) {
	records = map[string]*cluster.Object{}
	for _, a := range r.arrivals {
		beside, err := r.gatherer.Neighbours.RecordsBeside(a.instance.GetNamespace())
		pending = cmp.Or(pending, err)
		for key, record := range beside {
			if cluster.String(record, "spec", "instance", "uid") == string(a.instance.GetUID()) {
				records[key] = record
			}
		}
	}
	return records, pending
}

// takeOver puts on the fleet the halts of the policies that instances have come from, and the slots of their runs.
// Inherited has those instances, each with the policy whose record it goes on with, or nil if its own is the newest.
func (r *reader) takeOver(sources []gather.FormerPolicy, inherited map[*plan.Item]*gather.FormerPolicy) {
	p := r.Plan
	unstored := !p.Fleet.Counted()
	for _, source := range sources {
		unstored = halt.Inherit(p, source.Name, source.Spec, source.Fleet) || unstored
	}
	own := len(p.Fleet.Status.Slots)
	for _, item := range p.Items {
		if from, run := inherited[item], item.Status.Run; from != nil && run != nil && p.Slot(run.ID) == nil {
			if at := slices.IndexFunc(from.Fleet.Status.Slots, func(s v1alpha1.Slot) bool { return s.ID == run.ID }); at >= 0 {
				p.Fleet.Status.Slots, unstored = append(p.Fleet.Status.Slots, from.Fleet.Status.Slots[at]), true
			}
		}
	}
	// The items are not in order yet, and the same state must give the same write.
	slices.SortFunc(p.Fleet.Status.Slots[own:], func(a, b v1alpha1.Slot) int { return cmp.Compare(a.ID, b.ID) })
	// Once a record is written, nothing looks at the earlier policy again. So the fleet is stored first, and by a tick.
	for item := range inherited {
		item.Untouched = item.Untouched || unstored && !p.Can.AssumeMetrics || !p.Can.SeeFleet
	}
}

func (r *reader) formerRecords(formers []gather.FormerPolicy) (records map[string]*cluster.Object, pending error) {
	records = map[string]*cluster.Object{}
	for _, former := range formers {
		if len(formers)*len(r.arrivals) > maxByName {
			all, err := r.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: former.Name})
			for record := range all {
				records[names.Key(record.GetNamespace(), record.GetName())] = record
			}
			pending = cmp.Or(pending, err)
			continue
		}
		for _, a := range r.arrivals {
			namespace, name := former.RecordOf(a.instance)
			record, err := r.Get(cluster.Record, namespace, name)
			records[names.Key(namespace, name)], pending = record, cmp.Or(pending, err)
		}
	}
	return records, pending
}
