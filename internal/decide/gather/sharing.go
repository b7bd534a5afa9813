package gather

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// lagAtMost is how long an earlier policy's tick may take to read an edit. One that does not run must not hold the others.
const lagAtMost = 5 * time.Minute

// ListSharers asks for what shows who is in the groups of calendars. The only error is cluster.ErrPending.
// The fleets must come in one list, which shows one instant: if that has our slot, it has each slot that was granted before.
func ListSharers(reader cluster.Reader) (fleets, inFlight iter.Seq[*cluster.Object], _ error) {
	fleets, errFleets := reader.List(cluster.Fleet, "", nil)
	inFlight, errRecords := reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelInFlight: "true"})
	return fleets, inFlight, cmp.Or(errFleets, errRecords)
}

// sharedPart is all that one policy reads of another's fleet.
type sharedPart struct {
	Status struct {
		Slots     []v1alpha1.Slot         `json:"slots"`
		Calendars v1alpha1.FleetCalendars `json:"calendars"`
	} `json:"status"`
}

// stopped is true of a policy that has not shown for a while that its tick runs, although it should have since a time.
func (s *sharedPart) stopped(since, now time.Time) bool {
	return now.Sub(plan.Latest(since, plan.TimeOf(s.Status.Calendars.RenewedAt))) > 2*plan.RenewEvery
}

// A sharer reads the other policies' part in the groups.
type sharer struct {
	*Neighbours
	order *policy.Order
	// members has the instances of each group, by its hash. Spreads has each of those groups' spread.
	members map[string][]*plan.Item
	spreads map[string]string
	lagging []v1alpha1.LaggingPolicy
}

// ReadSharing finds who has a run in the groups of the plan's items, and who has something due there.
func (n *Neighbours) ReadSharing(fleets, inFlight iter.Seq[*cluster.Object]) {
	s := &sharer{Neighbours: n, order: n.calendars.All.OrderOf(n.all), members: map[string][]*plan.Item{}, spreads: map[string]string{}}
	for _, item := range n.Plan.Items {
		for _, group := range item.Facts.SharedGroups {
			hash := names.Hash(group)
			s.members[hash], s.spreads[hash] = append(s.members[hash], item), plan.SpreadOf(group)
		}
	}
	stored := map[string]*sharedPart{}
	for object := range fleets {
		stored[object.GetName()], _ = cluster.As[sharedPart](object)
	}
	for _, slot := range n.Plan.Fleet.Status.Slots {
		own := cmp.Or(stored[n.Policy.Name], &sharedPart{}).Status.Slots
		if len(slot.SharedGroups) > 0 && !slices.ContainsFunc(own, func(seen v1alpha1.Slot) bool { return seen.ID == slot.ID }) {
			n.Plan.Sharing.Unseen = append(n.Plan.Sharing.Unseen, slot.ID)
		}
	}
	s.readRuns(inFlight)
	byName := func(a, b *v1alpha1.MaintenancePolicy) int { return cmp.Compare(a.Name, b.Name) }
	for _, other := range slices.SortedFunc(slices.Values(n.all), byName) {
		if other.Name != n.Policy.Name {
			s.readFleet(other, cmp.Or(stored[other.Name], &sharedPart{}))
		}
	}
	slices.SortFunc(n.Plan.Sharing.Occupants, func(a, b plan.Occupant) int {
		return cmp.Or(cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.ID, b.ID))
	})
	if n.Plan.Can.Oversee() {
		n.Plan.Fleet.Status.Calendars.Lagging = s.lagging
	}
}

func (s *sharer) hasMemberIn(group string) bool { return s.members[names.Hash(group)] != nil }

func (s *sharer) occupy(o plan.Occupant) {
	if slices.ContainsFunc(o.Groups, s.hasMemberIn) {
		s.Plan.Sharing.Occupants = append(s.Plan.Sharing.Occupants, o)
	}
}

// readRuns finds also those whose slot was lost with its fleet.
func (s *sharer) readRuns(inFlight iter.Seq[*cluster.Object]) {
	for object := range inFlight {
		// Decoding a record is slow, and few runs are in the groups of the one instance that a watch reads.
		groups, _, _ := unstructured.NestedStringSlice(object.Object, "status", "run", "sharedGroups")
		if !slices.ContainsFunc(groups, s.hasMemberIn) {
			continue
		}
		record, err := cluster.As[v1alpha1.StoredRecord](object)
		if err != nil || record.Status.Run == nil {
			continue
		}
		run, name := record.Status.Run, record.Spec.Policy
		overdue := s.Plan.Now.Sub(run.Deadline.Time)
		switch of := lookup.First(s.all, func(p *v1alpha1.MaintenancePolicy) bool { return p.Name == name }); {
		case of == nil && overdue > 0:
			// Nothing will end the run of a policy that is gone. Until its deadline, the service may still be restarting.
		case of != nil && policy.Observes((*of).Spec) && plan.Is(run.Kind, plan.Foreign):
		default:
			s.occupy(plan.Occupant{Policy: name, ID: run.ID, Groups: run.SharedGroups, Run: true, Abandoned: overdue > abandonedAfter})
		}
	}
}

func (s *sharer) readFleet(other *v1alpha1.MaintenancePolicy, fleet *sharedPart) {
	now := s.Plan.Now
	for _, slot := range fleet.Status.Slots {
		if !slices.ContainsFunc(s.Plan.Sharing.Occupants, func(o plan.Occupant) bool { return o.ID == slot.ID }) {
			s.occupy(plan.Occupant{Policy: other.Name, ID: slot.ID, Groups: slot.SharedGroups, Abandoned: fleet.stopped(time.Time{}, now)})
		}
	}
	if policy.Observes(other.Spec) {
		return
	}
	var earlierIn []string
	for _, calendar := range s.calendars.Binding {
		for _, spread := range calendar.Spreads {
			if s.order.Precedes(spread.Key, other.Name, s.Policy.Name) {
				earlierIn = append(earlierIn, spread.Key)
			} else if s.order.Precedes(spread.Key, s.Policy.Name, other.Name) && !slices.Contains(s.Plan.Sharing.Leads, spread.Key) {
				s.Plan.Sharing.Leads = append(s.Plan.Sharing.Leads, spread.Key)
			}
		}
	}
	add := s.adder(earlierIn)
	for _, due := range fleet.Status.Calendars.Due {
		from := plan.TimeOf(due.From)
		if from.Sub(now) > plan.LongestWindow || due.Until != nil && !due.Until.After(now) || fleet.stopped(from, now) {
			continue
		}
		for hash := range strings.FieldsSeq(due.Groups) {
			add(hash, plan.Waiting{Policy: other.Name, From: from.UTC(), Since: due.Since.UTC(), Soaks: due.Soaks, PassedOver: due.PassedOver})
		}
	}
	if len(earlierIn) > 0 && s.lags(other, fleet) {
		for _, hash := range slices.Sorted(maps.Keys(s.members)) {
			add(hash, plan.Waiting{Policy: other.Name, Lagging: true})
		}
	}
}

// adder returns a function that tells the members of a group of one policy's work there, if that may go before them.
func (s *sharer) adder(earlierIn []string) func(hash string, w plan.Waiting) {
	places := map[plan.Waiting]int{}
	return func(hash string, w plan.Waiting) {
		w.Spread = s.spreads[hash]
		if w.Earlier = slices.Contains(earlierIn, w.Spread); w.Spread == "" || !w.Earlier && !w.PassedOver {
			return
		}
		at := lookup.Cached(places, w, func() int {
			s.Plan.Sharing.Waiting = append(s.Plan.Sharing.Waiting, w)
			return len(s.Plan.Sharing.Waiting) - 1
		})
		for _, item := range s.members[hash] {
			item.Facts.Ahead = append(item.Facts.Ahead, at)
		}
	}
}

// lags is true while an earlier policy has yet to say what an edit has made due, as when a freeze is lifted in an open window.
// The CLI shows what comes after that, because no tick follows it.
func (s *sharer) lags(other *v1alpha1.MaintenancePolicy, fleet *sharedPart) bool {
	lagging := v1alpha1.LaggingPolicy{Name: other.Name, Digest: s.calendars.All.Selecting(other.Labels).DigestWith(other.Spec),
		Since: *s.Plan.Time()}
	if fleet.Status.Calendars.Digest == lagging.Digest || s.Plan.Can.AssumeMetrics {
		return false
	}
	lagging = *cmp.Or(lookup.First(s.Plan.Fleet.Status.Calendars.Lagging, func(known v1alpha1.LaggingPolicy) bool {
		return known.Name == lagging.Name && known.Digest == lagging.Digest
	}), &lagging)
	s.lagging = append(s.lagging, lagging)
	return s.Plan.Now.Sub(lagging.Since.Time) < lagAtMost
}
