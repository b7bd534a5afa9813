package setup

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Waves warns where the waves put an instance before one that should go first in their group.
func Waves(p *plan.Plan, pol *policy.Policy) []Finding {
	a := assess.New(p, pol)
	a.Waves.Assign(p.Selected(), a, a.Groups)
	found := a.Groups.Contradictions()
	if len(found) == 0 {
		return nil
	}
	first := found[0]
	return []Finding{OfPolicy(pol.Name, fmt.Sprintf("its waves contradict the order in %s, and the waves win; in %s, %s is in wave %s, but %s should go first and is in wave %s",
		text.Count(len(found), "group"), first.Group, first.Early.Key(), first.Early.Status.Wave, first.First.Key(), first.First.Status.Wave),
		"change the waves' selectors or the instances' labels, so that a group's first members are in no later wave than the others").asWarning()}
}

// Idle warns of settings that cannot work as they are meant to.
func Idle(pol *policy.Policy) (findings []Finding) {
	if pol.HasHooks(policy.Finally) && !pol.HasHooks(policy.Before) {
		findings = append(findings, OfPolicy(pol.Name, "its Finally hooks never run, because they follow a Before hook and it has none",
			"add a Before hook, or make them After hooks").asWarning())
	}
	if tick := pipeline.OptionsOf(pol).Schedule; tick != "" {
		if gap, err := pipeline.LongestGap(tick, time.Now()); err != nil || gap > plan.MaxGap || pipeline.IsCronLine(tick) {
			findings = append(findings, OfPolicy(pol.Name, "spec.operations.schedule is not an interval of at most 5 minutes, so its ticks can stall or come too late for a run",
				`write an interval such as "`+pipeline.DefaultSchedule+`"`).asWarning())
		}
	}
	for _, hook := range pol.Spec.Hooks {
		var job struct {
			Template struct{ Spec struct{ Containers any } }
		}
		if hook.Job != nil && json.Unmarshal(hook.Job.Spec.Raw, &job) == nil && job.Template.Spec.Containers == nil {
			findings = append(findings, OfPolicy(pol.Name, "the Job of hook "+text.Quote(hook.Name)+" has no containers, so it would fail in every run",
				"set job.spec.template.spec.containers"))
		}
	}
	if pol.Rollout.OnSoakFailure == v1alpha1.FailureActionRollback && len(pol.Rollout.Waves) > 0 && !slices.ContainsFunc(pol.Rollout.Waves, func(w policy.Wave) bool { return w.Soak > 0 }) {
		findings = append(findings, OfPolicy(pol.Name, "spec.rollout.onSoakFailure has no effect, because no wave has a soak", "give a wave a soak").asWarning())
	}
	return findings
}
