package setup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Calendars finds the faults of calendars, alone and beside policies.
type Calendars struct {
	All policy.Calendars
	// Policies are all that are at hand, and Compiled those whose tasks are to be checked.
	Policies []*v1alpha1.MaintenancePolicy
	Compiled map[string]*policy.Policy
	// Source says where a calendar is mended.
	Source func(calendar string) string
	// OnlyFiles is true where a cluster may have more policies.
	OnlyFiles bool
}

func ofCalendar(name, problem, cure string) Finding {
	return Finding{Object: "MaintenanceCalendar " + name, Problem: problem, Cure: cure}
}

// Check has the findings of each calendar, and then those of their orders.
func (c Calendars) Check() (findings []Finding) {
	for _, calendar := range c.All {
		selects := func(p *v1alpha1.MaintenancePolicy) bool { return calendar.Policies.Matches(labels.Set(p.Labels)) }
		switch {
		case calendar.Fault != nil:
			findings = append(findings, ofCalendar(calendar.Name, calendar.Fault.Error(), "mend these fields in "+c.Source(calendar.Name)))
		case len(c.Policies) > 0 && !slices.ContainsFunc(c.Policies, selects):
			findings = append(findings, ofCalendar(calendar.Name, "spec.policySelector selects no policy, so it holds nothing",
				"mend the selector, or give the policies its labels"+c.orAddPolicies()).asWarning())
		}
	}
	for _, stored := range c.Policies {
		if pol := c.Compiled[stored.Name]; pol != nil {
			findings = append(findings, underCalendars(pol, c.All.Selecting(stored.Labels))...)
		}
	}
	return slices.Concat(findings, c.contradictions(), c.strays())
}

func (c Calendars) orAddPolicies() string {
	if c.OnlyFiles {
		return "; if the files lack policies, add them with -f, or give --against-cluster"
	}
	return ""
}

func underCalendars(pol *policy.Policy, selecting policy.Calendars) (findings []Finding) {
	if len(selecting) > plan.MaxCalendars {
		findings = append(findings, OfPolicy(pol.Name,
			fmt.Sprintf("%d calendars select it, and the limit is %d, so it starts no planned run", len(selecting), plan.MaxCalendars),
			"merge some, or narrow their policySelector"))
	}
	for _, calendar := range selecting {
		for _, task := range pol.Tasks {
			if calendar.Fault == nil && task.Every > 0 && task.Every < calendar.Rest {
				findings = append(findings, OfPolicy(pol.Name,
					fmt.Sprintf("task %s is due every %s, but runs no more often than the rest of calendar %s allows, which is %s",
						text.Quote(task.Name), schedule.FormatDuration(task.Every), calendar.Name, schedule.FormatDuration(calendar.Rest)),
					"lengthen its every, shorten the calendar's spec.rest, or narrow the calendar's selectors").asWarning())
			}
		}
	}
	return findings
}

// contradictions takes a policy that is not at hand to be selected, because it may be in another file or come later.
func (c Calendars) contradictions() (findings []Finding) {
	var calendars policy.Calendars
	named := map[string]*v1alpha1.MaintenancePolicy{}
	for _, calendar := range c.All {
		unselected := func(name string) bool {
			return slices.ContainsFunc(c.Policies, func(p *v1alpha1.MaintenancePolicy) bool {
				return p.Name == name && !calendar.Policies.Matches(labels.Set(p.Labels))
			})
		}
		assumed := *calendar
		assumed.Policies, assumed.Spreads = labels.Everything(), slices.Clone(calendar.Spreads)
		for i, spread := range assumed.Spreads {
			assumed.Spreads[i].Order = slices.DeleteFunc(slices.Clone(spread.Order), unselected)
			for _, name := range spread.Order {
				named[name] = &v1alpha1.MaintenancePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}}
			}
		}
		calendars = append(calendars, &assumed)
	}
	// Two long orders in reverse have thousands of pairs, and one cure.
	told := map[[2]string]bool{}
	for _, found := range calendars.OrderOf(slices.Collect(maps.Values(named))).Contradictions {
		if pair := [2]string{found.Spread, found.Against}; !told[pair] {
			told[pair] = true
			calendar, spread, _ := strings.Cut(found.Spread, "/")
			other, against, _ := strings.Cut(found.Against, "/")
			findings = append(findings, ofCalendar(calendar,
				fmt.Sprintf("the order of spread %s puts %s before %s, which contradicts spread %s of calendar %s, so that part is ignored",
					text.Quote(spread), text.Quote(found.First), text.Quote(found.Then), text.Quote(against), other),
				"give these policies the same order in each spread, or take one of them out of an order"))
		}
	}
	return findings
}

func (c Calendars) strays() (findings []Finding) {
	unchecked := map[string]bool{}
	for _, stray := range c.All.OrderOf(c.Policies).Strays {
		calendar, spread, _ := strings.Cut(stray.Spread, "/")
		order := "the order of spread " + text.Quote(spread)
		switch {
		case stray.Exists:
			findings = append(findings, ofCalendar(calendar,
				order+" names policy "+stray.Policy+", which spec.policySelector does not select, so that name is ignored",
				"select the policy, or take it out of the order").asWarning())
		case len(c.Policies) > 0 || !c.OnlyFiles:
			findings = append(findings, ofCalendar(calendar,
				order+" names "+text.Quote(stray.Policy)+", which is no policy, so that name is ignored",
				"mend the name, or take it out of the order"+c.orAddPolicies()).asWarning())
		case !unchecked[stray.Spread]:
			unchecked[stray.Spread] = true
			findings = append(findings, ofCalendar(calendar, "the names in "+order+" were not checked, because the files hold no policy",
				"add the policies with -f, or give --against-cluster").asWarning())
		}
	}
	return findings
}
