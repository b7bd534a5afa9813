package forecast

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Summary is what a manager asks of a forecast.
type Summary struct {
	Waves     []WaveSpan `json:"waves,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Stragglers start more than a day after most of their wave, come Later, or come Never.
	Stragglers []string `json:"stragglers,omitempty"`
}

// A WaveSpan is when a wave's runs happen. A policy without waves has one without a name.
type WaveSpan struct {
	Name  string    `json:"name,omitempty"`
	Runs  int       `json:"runs"`
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// Unfinished counts its instances that come Later or Never.
	Unfinished int `json:"unfinished,omitempty"`
}

// An Approval is one that a wave will wait for.
type Approval struct {
	Wave   string `json:"wave"`
	Target string `json:"target"`
	// From is when the earlier waves have finished, and Due when the wave could first start.
	From time.Time `json:"from"`
	Due  time.Time `json:"due"`
}

// noteApprovals keeps the first time at which each approval is all that a wave lacks.
func (s *simulator) noteApprovals(p *plan.Plan) {
	assessor := assess.New(p, s.real)
	for _, wanted := range assessor.Unapproved() {
		if slices.ContainsFunc(s.approvals, func(a Approval) bool { return a.Wave == wanted.Wave && a.Target == wanted.Target }) {
			continue
		}
		var due time.Time
		for _, item := range p.Items {
			if has := item.Status; has.Wave == wanted.Wave && (has.Version.Target == wanted.Target || has.Revision.Target == wanted.Target) {
				order, _ := assessor.Next(item)
				if start := assessor.Earliest(item, order); start != nil {
					due = earliest(due, start.Time)
				}
			}
		}
		// The notice begins only with the approval.
		due = slices.MaxFunc([]time.Time{due.Add(-s.real.NoticePeriod), s.now}, time.Time.Compare)
		s.approvals = append(s.approvals, Approval{Wave: wanted.Wave, Target: wanted.Target, From: s.now, Due: due})
	}
}

func (f *Forecast) sumUp(pol *policy.Policy, approvals []Approval) {
	f.Approvals = approvals
	waves, unfinished := pol.Rollout.Waves, slices.Concat(f.Later, f.Never)
	if len(waves) == 0 {
		waves = []policy.Wave{{}}
	}
	for _, wave := range waves {
		span := WaveSpan{Name: wave.Name}
		runs := slices.DeleteFunc(withoutRepeats(f.Runs), func(run Run) bool { return run.Wave != wave.Name })
		for _, run := range runs {
			span.Runs, span.Start, span.End = span.Runs+1, cmp.Or(span.Start, run.Start), slices.MaxFunc([]time.Time{span.End, run.End}, time.Time.Compare)
		}
		for _, u := range unfinished {
			if u.Wave == wave.Name {
				span.Unfinished++
			}
		}
		if span.Runs+span.Unfinished > 0 {
			f.Waves, f.Stragglers = append(f.Waves, span), append(f.Stragglers, late(runs)...)
		}
	}
	for _, u := range unfinished {
		// Those who only wait for their wave are not what holds it up.
		if u.Reason != v1alpha1.ReasonEarlierWave && u.Reason != v1alpha1.ReasonApprovalNeeded && !slices.Contains(f.Stragglers, u.Instance) {
			f.Stragglers = append(f.Stragglers, u.Instance)
		}
	}
}

// late names the few whose first run starts more than a day after that of the others.
func late(runs []Run) (instances []string) {
	seen := map[string]bool{}
	first := slices.DeleteFunc(runs, func(run Run) bool {
		again := seen[run.Instance]
		seen[run.Instance] = true
		return again
	})
	for i := max(len(first)-max(3, len(first)/10), (len(first)+1)/2); i < len(first); i++ {
		if len(instances) > 0 || first[i].Start.Sub(first[i-1].Start) > 24*time.Hour {
			instances = append(instances, first[i].Instance)
		}
	}
	return instances
}
