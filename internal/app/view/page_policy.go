package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// PolicyPage is what the page shows of one policy.
type PolicyPage struct {
	Name    string    `json:"name"`
	Zone    string    `json:"zone"`
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"`
	Message string    `json:"message,omitempty"`

	Windows []Span   `json:"windows"`
	Freezes []Span   `json:"freezes"`
	Waves   []string `json:"waves"`

	Instances []InstanceRow `json:"instances"`
	// Versions orders those that run, the highest first.
	Versions []string     `json:"versions"`
	Past     []PastRunRow `json:"past"`

	// Exposure is nil where the policy has no advisories.
	Exposure *Exposure `json:"exposure,omitempty"`

	// Forecast is nil where ForecastError says why there is none.
	Forecast      *forecast.Forecast `json:"forecast,omitempty"`
	ForecastError string             `json:"forecastError,omitempty"`
}

// A Span is a window, a freeze, or a phase of a run.
type Span struct {
	Name  string    `json:"name,omitempty"`
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// Calendar names the one that has a freeze. Partial is true if that binds only some of the instances.
	Calendar string `json:"calendar,omitempty"`
	Partial  bool   `json:"partial,omitempty"`
}

// A InstanceRow is one row.
type InstanceRow struct {
	Name      string             `json:"name"`
	Wave      string             `json:"wave,omitempty"`
	Phase     v1alpha1.Phase     `json:"phase"`
	Reason    v1alpha1.Reason    `json:"reason,omitempty"`
	Message   string             `json:"message,omitempty"`
	Version   string             `json:"version"`
	Target    string             `json:"target,omitempty"`
	Upkeep    []string           `json:"upkeep,omitempty"`
	OwnWindow string             `json:"ownWindow,omitempty"`
	EndOfLife string             `json:"endOfLife,omitempty"`
	Restored  *v1alpha1.Restored `json:"restored,omitempty"`
}

// A PastRunRow is one row.
type PastRunRow struct {
	Instance string           `json:"instance"`
	Change   string           `json:"change"`
	By       string           `json:"by"`
	Start    time.Time        `json:"start"`
	End      time.Time        `json:"end"`
	Outcome  v1alpha1.Outcome `json:"outcome"`
	Message  string           `json:"message,omitempty"`
	Phases   []Span           `json:"phases"`
}

// PolicyPageOf gathers all but the forecast, from a tick's finished plan and the stored history.
func PolicyPageOf(p *plan.Plan, pol *policy.Policy, history []PastRun, span time.Duration) PolicyPage {
	out := PolicyPage{Name: pol.Name, Zone: pol.Zone.String(), From: p.Now, Until: p.Now.Add(span), Message: p.Fleet.Status.Message,
		Waves: []string{}, Instances: []InstanceRow{}, Versions: []string{}, Past: []PastRunRow{}}
	out.Windows = windows(pol.Timetable, out.From, out.Until)
	out.Freezes = append(freezes(pol.Timetable.Freezes, out.From, out.Until), calendarFreezes(p, out.From, out.Until)...)
	for _, wave := range pol.Rollout.Waves {
		out.Waves = append(out.Waves, wave.Name)
	}
	for _, item := range p.Items {
		if s := item.Status; item.Counted() {
			row := InstanceRow{Name: item.Key(), Wave: s.Wave, Phase: s.Phase, Reason: s.Reason, Message: s.Message, OwnWindow: item.Facts.Window.Value, Restored: s.LastRestored,
				Version: cmp.Or(s.Version.Current, s.Revision.Current), Target: plan.Describe(v1alpha1.Values{Version: s.Version.Target, Revision: s.Revision.Target})}
			row.Upkeep = Awaited(s.Pending, s.Tasks)
			if s.EndOfLife != nil {
				row.EndOfLife = plan.DescribeEndOfLife(*s.EndOfLife, pol.Zone)
			}
			out.Instances = append(out.Instances, row)
		}
	}
	versions := VersionsOf(p, pol)
	for _, release := range slices.Concat(versions.Versions, versions.Revisions) {
		out.Versions = append(out.Versions, release.Name)
	}
	for _, run := range history {
		row := PastRunRow{Instance: run.Instance, Change: Change(run.Kind, run.From, run.To), By: run.RequestedBy,
			Start: run.StartedAt.UTC(), End: run.FinishedAt.UTC(), Outcome: run.Outcome, Message: run.Message, Phases: []Span{}}
		for _, phase := range plan.Spans(run.RunSummary, run.FinishedAt.Time) {
			row.Phases = append(row.Phases, Span{Name: string(phase.Phase), From: phase.From.UTC(), Until: phase.Until.UTC()})
		}
		out.Past = append(out.Past, row)
	}
	return out
}

func freezes(all []schedule.Freeze, from, until time.Time) []Span {
	spans := []Span{}
	for _, freeze := range all {
		if freeze.End.After(from) && freeze.Start.Before(until) {
			spans = append(spans, Span{Name: freeze.Name, From: freeze.Start, Until: freeze.End})
		}
	}
	return spans
}

func windows(c schedule.Timetable, from, until time.Time) []Span {
	if c.Always {
		return []Span{{From: from, Until: until}}
	}
	spans, bare := []Span{}, schedule.Timetable{Windows: c.Windows}
	for start, ok := bare.Next(from); ok && start.Before(until); start, ok = bare.Next(spans[len(spans)-1].Until) {
		end, _ := bare.Open(start)
		spans = append(spans, Span{From: start, Until: end})
	}
	return spans
}

// Narrow takes out the rows of other instances.
func (p *PolicyPage) Narrow(keep func(instance string) bool) {
	p.Instances = slices.DeleteFunc(p.Instances, func(i InstanceRow) bool { return !keep(i.Name) })
	if p.Exposure != nil {
		p.Exposure.Narrow(keep)
	}
	if p.Forecast != nil {
		p.Forecast.Narrow(keep)
	}
}
