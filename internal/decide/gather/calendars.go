package gather

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Calendars are those of the cluster, as one Operation has read them.
type Calendars struct {
	All policy.Calendars
	// Binding are the valid ones that select the policy, in the order of the plan's.
	Binding policy.Calendars
	// Invalid is the first of the others that select it, or nil.
	Invalid *policy.Calendar
	// Missed is true where they cannot be read.
	Missed bool
}

// BindCalendars puts those that select the policy into the plan. A tick also notes them on the fleet.
func BindCalendars(p *plan.Plan, all policy.Calendars, policyLabels map[string]string) Calendars {
	selecting, found := all.Selecting(policyLabels), Calendars{All: all}
	stored := p.Fleet.Status.Calendars
	stored.Read, stored.Names, stored.Digest = true, nil, selecting.DigestWith(p.Policy.Spec)
	for _, calendar := range selecting {
		stored.Names = append(stored.Names, calendar.Name)
		switch {
		case calendar.Fault == nil && len(found.Binding) < plan.MaxCalendars:
			found.Binding, p.Calendars = append(found.Binding, calendar), append(p.Calendars, calendar.Calendar)
		case p.CalendarFault != nil:
		case calendar.Fault != nil:
			p.CalendarFault = calendarFault(v1alpha1.ReasonInvalidCalendar, "a calendar is invalid", "calendar "+calendar.Name+" is invalid")
			p.CalendarFault.Message += ": " + calendar.Fault.Error()
			found.Invalid = calendar
		default:
			const tooMany = "too many calendars select the policy"
			p.CalendarFault = calendarFault(v1alpha1.ReasonInvalidCalendar, tooMany, tooMany)
			p.CalendarFault.Message += fmt.Sprintf(": the limit is %d; merge some, or narrow their policySelector", plan.MaxCalendars)
		}
	}
	stored.SharesGroups, stored.Freezes = found.HaveSpreads(), found.comingFreezes(p.Now)
	if p.Can.Oversee() {
		p.Fleet.Status.Calendars = stored
	}
	return found
}

const maxComingFreezes = 8

func (c Calendars) comingFreezes(now time.Time) (coming []v1alpha1.ComingFreeze) {
	for _, calendar := range c.Binding {
		for _, freeze := range calendar.Freezes {
			if freeze.Start.After(now) {
				coming = append(coming, v1alpha1.ComingFreeze{Calendar: calendar.Name, Name: freeze.Name,
					From: metav1.NewTime(freeze.Start), Until: metav1.NewTime(freeze.End), Partial: !calendar.Instances.Empty()})
			}
		}
	}
	slices.SortStableFunc(coming, func(a, b v1alpha1.ComingFreeze) int { return a.From.Compare(b.From.Time) })
	return coming[:min(len(coming), maxComingFreezes)]
}

func calendarFault(reason v1alpha1.Reason, unnamed, named string) *plan.CalendarFault {
	const effect = ", so only rollbacks, restores and backups start"
	cure := advice.Team + " must mend that"
	return &plan.CalendarFault{Reason: reason, Message: named + effect,
		ForSelected: text.Sentences(named+effect, cure), ForOthers: text.Sentences(unnamed+effect, cure)}
}

// MissCalendars is for an Operation that cannot read them. A freeze must not end by that, so a policy that had one is held.
func MissCalendars(p *plan.Plan) {
	last := p.Fleet.Status.Calendars.Names
	if p.Can.Oversee() {
		p.Fleet.Status.Calendars = v1alpha1.FleetCalendars{Names: last}
	}
	if len(last) == 0 {
		return
	}
	const unread = "Crossplane can no longer read "
	fault := calendarFault(v1alpha1.ReasonCalendarUnreadable, unread+"the calendars", unread+"calendar "+text.Join(last))
	fault.Message = advice.Message(fault.Message, advice.Offer{Purpose: "see what is missing", Command: advice.Plugin("doctor")})
	p.CalendarFault = fault
}

// InheritCalendars is for the first tick of a new, renamed or lost fleet that cannot read them. Only other fleets show that some exist.
func (n *Neighbours) InheritCalendars(fleets iter.Seq[*cluster.Object]) {
	named := sets.New[string]()
	for _, former := range n.FormerPolicies(fleets) {
		named.Insert(former.Fleet.Status.Calendars.Names...)
	}
	for object := range fleets {
		// The fleet of a policy that is gone may name calendars that went long ago.
		exists := slices.ContainsFunc(n.all, func(p *v1alpha1.MaintenancePolicy) bool { return p.Name == object.GetName() })
		if fleet, err := cluster.As[sharedPart](object); err == nil && exists {
			named.Insert(fleet.Status.Calendars.Names...)
		}
	}
	if len(named) > 0 {
		n.Plan.Fleet.Status.Calendars.Names = sets.List(named)
		MissCalendars(n.Plan)
	}
}

// HaveSpreads tells whether the policy shares groups with others.
func (c Calendars) HaveSpreads() bool { return c.Binding.HaveSpreads() }

// HaveRest tells whether an instance of the policy may have one.
func (c Calendars) HaveRest() bool {
	return slices.ContainsFunc(c.Binding, func(calendar *policy.Calendar) bool { return calendar.Rest > 0 })
}

// readCalendars finds the instance's calendars, its groups in them, and the changes from which it rests.
func (g *Gatherer) readCalendars(item *plan.Item, s subject, set labels.Set, record *v1alpha1.MaintenanceRecord) {
	f, run := &item.Facts, item.Status.Run
	f.InInvalidCalendar = g.calendars.Invalid != nil && g.calendars.Invalid.Instances.Matches(set)
	for i, calendar := range g.calendars.Binding {
		if !calendar.Instances.Matches(set) {
			continue
		}
		f.Calendars |= 1 << i
		for _, spread := range calendar.Spreads {
			if name, err := spread.By.String(expr.Vars{expr.Instance: withNamespace(s.instance)}.Metered(s.meter)); err != nil {
				f.SharedFault = "calendar " + calendar.Name + ": " + err.Error()
			} else if name = groupName(name); name != "" {
				f.SharedGroups = append(f.SharedGroups, plan.SharedGroup(spread.Key, name))
			}
		}
	}
	if g.Plan.RestOf(item) != nil && record != nil && !item.Record.OfNamesake {
		f.LastChanges = plan.LastChangesIn(&record.Status)
	}
	// A run leaves no group before it ends, whatever becomes of the instance's labels or of the calendar.
	if item.Changing() {
		added := slices.DeleteFunc(slices.Clone(f.SharedGroups), func(group string) bool { return slices.Contains(run.SharedGroups, group) })
		run.SharedGroups = append(run.SharedGroups, added[:min(len(added), max(maxSharedGroups-len(run.SharedGroups), 0))]...)
	}
}

// maxSharedGroups bounds the groups that a run collects, if its instance keeps changing them.
const maxSharedGroups = 512

// withNamespace gives a cluster-scoped instance an empty one, so that a spread by namespace leaves it out and does not hold it.
func withNamespace(instance *cluster.Object) map[string]any {
	metadata, _ := instance.Object["metadata"].(map[string]any)
	if _, has := metadata["namespace"]; has {
		return instance.Object
	}
	object := maps.Clone(instance.Object)
	metadata = maps.Clone(metadata)
	object["metadata"], metadata["namespace"] = metadata, ""
	return object
}
