package assess

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// groupsPerEntry keeps the entries so small that a fleet without room for all loses only the last.
const groupsPerEntry = 500

// A dueAt is what the groups of one entry have in common. Its times are in UTC, so that equal ones are equal keys.
type dueAt struct {
	from, until, since time.Time
	soaks, passedOver  bool
}

// TellOtherPolicies puts on the fleet when the policy can next run in each of the calendars' groups in which others wait for it.
// That is known ahead of the window, so it does not matter whose tick comes first once the window opens.
func (d *Dates) TellOtherPolicies() {
	p, entries := d.Plan, map[dueAt]sets.Set[string]{}
	for _, item := range p.Items {
		leads := func(group string) bool { return slices.Contains(p.Sharing.Leads, plan.SpreadOf(group)) }
		if d.Policy.Observe || item.Status.YieldedAt == nil && !slices.ContainsFunc(item.Facts.SharedGroups, leads) {
			continue
		}
		for _, due := range d.dueTimes(item) {
			for _, group := range item.Facts.SharedGroups {
				if due.passedOver || leads(group) {
					lookup.Cached(entries, due, func() sets.Set[string] { return sets.New[string]() }).Insert(names.Hash(group))
				}
			}
		}
	}
	var list []v1alpha1.DueGroups
	for _, due := range slices.SortedFunc(maps.Keys(entries), compareDue) {
		for groups := range slices.Chunk(sets.List(entries[due]), groupsPerEntry) {
			list = append(list, v1alpha1.DueGroups{From: unlessZero(due.from), Until: unlessZero(due.until), Since: metav1.NewTime(due.since),
				Soaks: due.soaks, PassedOver: due.passedOver, Groups: strings.Join(groups, " ")})
		}
	}
	p.Fleet.Status.Calendars.Due = size.First(list, plan.MaxDueBytes)
	p.Renew()
}

func compareDue(a, b dueAt) int {
	return cmp.Or(a.from.Compare(b.from), a.until.Compare(b.until), a.since.Compare(b.since), trueFirst(a.passedOver, b.passedOver),
		trueFirst(a.soaks, b.soaks))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func unlessZero(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return &metav1.Time{Time: t}
}

// dueTimes has one for each order of an instance that only time or a turn still holds.
func (d *Dates) dueTimes(item *plan.Item) (all []dueAt) {
	now := d.Plan.Now
	add := func(order plan.Order, at time.Time, unadmitted bool) {
		at = plan.Latest(at, now)
		// An instance is not behind while its release is too young, or for what only a request wants. The fleet's schema needs a time.
		due := dueAt{since: cmp.Or(item.WaitsSince(order), at).UTC().Truncate(time.Hour)}
		if at.After(now) {
			due.from = at.UTC()
		}
		if !order.Skips(v1alpha1.GateWindow) && !slices.Contains(item.Overruled, plan.GoalOf(order.To)) {
			due.until = d.timetables.Closes(item, at).UTC()
		}
		due.soaks = unadmitted && at.After(now) && !item.AwaitsWindow() && !d.timetables.Of(item).Opened(at).After(now)
		// One that waits for its own policy's other instances must not hold those that they wait for.
		due.passedOver = !unadmitted && d.Shared.PassedOver(item, at) && !d.Groups.Waits(item, order)
		all = append(all, due)
	}
	if item.Changing() {
		// More may follow in this window, and a watch may free the slot before a tick has said so.
		return []dueAt{{since: plan.TimeOf(cmp.Or(item.Status.BehindSince, &item.Status.Run.StartedAt)).UTC().Truncate(time.Hour)}}
	}
	if item.Status.Failure != nil || item.Facts.Unselected || d.RecordRejection(item) != nil {
		return nil
	}
	stalled := d.Plan.Fleet.Status.Reason == v1alpha1.ReasonRolloutStalled
	if date := d.Of(item); date.Known() && (!date.unadmitted || !stalled) {
		add(date.Order, date.At, date.unadmitted)
	}
	for _, order := range slices.Concat(item.Orders, item.Due) {
		if !plan.IsUpkeep(order.To) || d.Assess(item, order).Find(endsByNoTime) != nil {
			continue
		}
		start := d.startOf(item, order)
		if start.unless == nil && (start.notBefore != nil || item.StartHold(order) == nil || item.Facts.Reserved) {
			add(order, plan.TimeOf(start.notBefore), false)
		}
	}
	return all
}

func endsByNoTime(hold *plan.Hold) bool { return hold.NeedsPerson() || hold.Is(v1alpha1.ReasonOutage) }
