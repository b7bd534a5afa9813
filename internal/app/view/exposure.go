package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Exposure is who has which known flaw.
type Exposure struct {
	Items []Exposed `json:"items"`
	// Judged counts the instances that were looked at.
	Judged int `json:"judged,omitempty"`
	// Policies are those of these instances.
	Policies []string `json:"policies,omitempty"`
	// Unknown says of which policies and instances the list may not be whole.
	Unknown []Doubt `json:"unknown,omitempty"`
	// Assumptions are those of the forecasts, by policy.
	Assumptions map[string][]string `json:"assumptions,omitempty"`
}

// Exposed is one instance and one advisory.
type Exposed struct {
	Policy   string    `json:"policy"`
	Instance string    `json:"instance"`
	Version  string    `json:"version"`
	ID       string    `json:"id"`
	Aliases  []string  `json:"aliases,omitempty"`
	Severity string    `json:"severity"`
	Since    time.Time `json:"since"`
	Deadline time.Time `json:"deadline,omitzero"`
	FixedIn  string    `json:"fixedIn,omitempty"`
	// ExpectedAt is when the forecast has the fix verified. Until is when it was.
	ExpectedAt time.Time `json:"expectedAt,omitzero"`
	Until      time.Time `json:"until,omitzero"`
	// Misses is true of an instance that is still exposed, and will be so at its deadline.
	Misses bool   `json:"missesDeadline,omitempty"`
	HeldBy string `json:"heldBy,omitempty"`

	// AppVersion is set where Version is a chart's. FixedIn is then an appVersion too, unless the advisory is about the chart itself.
	AppVersion string `json:"appVersion,omitempty"`
	// Name is the id that most people know.
	Name string `json:"name"`
}

// A Doubt is about one instance, or about all of a policy.
type Doubt struct {
	Policy   string `json:"policy"`
	Instance string `json:"instance,omitempty"`
	Why      string `json:"why"`
}

// A Past is what is known of instances beside a plan, by their keys.
type Past struct {
	// Runs are the newest first.
	Runs    map[string][]v1alpha1.PastRun
	Created map[string]time.Time
}

// ExposureOf lists the exposure of a tick's finished plan. The forecast may be nil.
func ExposureOf(p *plan.Plan, pol *policy.Policy, past Past, f *forecast.Forecast) Exposure {
	out, e := Exposure{Items: []Exposed{}}, target.NewExposures(p, pol.Version)
	if e.Doubt != "" {
		out.Unknown = append(out.Unknown, Doubt{Policy: pol.Name, Why: e.Doubt})
	}
	// A forecast takes a policy that only observes to be enforced, but no fix will come from it.
	if f == nil || pol.Observe {
		f = &forecast.Forecast{}
	}
	foreseen, stuck := map[string][]forecast.Run{}, map[string]forecast.Unfinished{}
	for _, run := range f.Runs {
		foreseen[run.Instance] = append(foreseen[run.Instance], run)
	}
	for _, u := range f.Never {
		stuck[u.Instance] = u
	}
	for _, item := range p.Items {
		if !item.Counted() {
			continue
		}
		key := item.Key()
		if why := e.Unknown(item); why != "" {
			out.Unknown = append(out.Unknown, Doubt{Policy: pol.Name, Instance: key, Why: why})
		}
		entry := func(x target.Exposure, version string, before []v1alpha1.PastRun) Exposed {
			return Exposed{Policy: pol.Name, Instance: key, Version: version, ID: x.ID, Name: x.Name(), Aliases: x.Aliases, Severity: x.Severity,
				AppVersion: e.AppVersion(version), Deadline: x.Deadline, FixedIn: x.FixedIn,
				Since: slices.MaxFunc([]time.Time{x.Published, past.Created[key], arrival(e, x.ID, before)}, time.Time.Compare).UTC()}
		}
		listed, changes := map[string]bool{}, versionChanges(past.Runs[key])
		for _, x := range e.Of(item) {
			open := entry(x, e.VersionOf(item), changes)
			if at := slices.IndexFunc(foreseen[key], func(run forecast.Run) bool {
				return run.Outcome == v1alpha1.OutcomeSucceeded && run.To.Version != "" && !e.Affects(x.ID, run.To.Version)
			}); at >= 0 {
				open.ExpectedAt = foreseen[key][at].End
			}
			open.Misses = !x.Deadline.IsZero() && (open.ExpectedAt.IsZero() || open.ExpectedAt.After(x.Deadline))
			open.HeldBy = strings.TrimPrefix(string(item.Status.Reason)+": "+item.Status.Message, ": ")
			if u, never := stuck[key]; never && open.ExpectedAt.IsZero() {
				open.HeldBy = string(u.Reason) + ": " + u.Message
			}
			out.Items, listed[x.ID] = append(out.Items, open), true
		}
		for i, run := range changes {
			for _, x := range e.OfVersion(run.From.Version) {
				if !listed[x.ID] && run.Outcome == v1alpha1.OutcomeSucceeded && !e.Affects(x.ID, run.To.Version) && x.Published.Before(run.FinishedAt.Time) {
					fixed := entry(x, run.From.Version, changes[i+1:])
					fixed.Until = run.FinishedAt.UTC()
					out.Items, listed[x.ID] = append(out.Items, fixed), true
				}
			}
		}
	}
	slices.SortStableFunc(out.Items, func(a, b Exposed) int {
		return cmp.Or(a.Until.Compare(b.Until), target.CompareDeadlines(a.Deadline, b.Deadline), advisory.CompareSeverity(a.Severity, b.Severity),
			cmp.Compare(a.ID, b.ID), cmp.Compare(a.Instance, b.Instance))
	})
	return out
}

// versionChanges keeps the runs that left the instance on another version.
func versionChanges(runs []v1alpha1.PastRun) []v1alpha1.PastRun {
	return slices.DeleteFunc(slices.Clone(runs), func(run v1alpha1.PastRun) bool {
		return run.To.Version == "" || run.Outcome != v1alpha1.OutcomeSucceeded && (run.Outcome != v1alpha1.OutcomeFailed || run.WrittenAt == nil)
	})
}

// arrival is when the last change brought a flaw in. It is zero if none did.
func arrival(e *target.Exposures, id string, changes []v1alpha1.PastRun) time.Time {
	for _, run := range changes {
		if run.From.Version != "" && !e.Affects(id, run.From.Version) && e.Affects(id, run.To.Version) {
			return cmp.Or(run.WrittenAt, &run.StartedAt).Time
		}
	}
	return time.Time{}
}

// Narrow takes out other instances.
func (e *Exposure) Narrow(keep func(instance string) bool) {
	e.Items = slices.DeleteFunc(e.Items, func(x Exposed) bool { return !keep(x.Instance) })
	e.Unknown = slices.DeleteFunc(e.Unknown, func(d Doubt) bool { return d.Instance != "" && !keep(d.Instance) })
}
