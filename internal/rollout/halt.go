package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/schedule"
	"github.com/function-maintenance/function-maintenance/internal/text"
	"github.com/function-maintenance/function-maintenance/internal/version"
)

const maxFailures = 200

// decisions merges what the policy and the fleet's spec say about targets.
type decisions struct {
	v1alpha1.Decisions
	resumed map[string]time.Time
}

func newDecisions(p *plan.Plan, pol *policy.Policy) decisions {
	git, cli := pol.Spec.Rollout.Decisions, p.Fleet.Spec.Decisions
	d := decisions{resumed: map[string]time.Time{}}
	d.Approve, d.Halt = slices.Concat(git.Approve, cli.Approve), slices.Concat(git.Halt, cli.Halt)
	for _, resume := range slices.Concat(git.Resume, cli.Resume) {
		name := strings.TrimSpace(resume.Target)
		if at, err := schedule.ParseTime(resume.At, pol.Zone); err == nil && !at.After(p.Now) && at.After(d.resumed[name]) {
			d.resumed[name] = at
		}
	}
	return d
}

func (d decisions) forgiven(name string, at time.Time) bool {
	for typed, resumed := range d.resumed {
		if version.Means(typed, name) && !at.After(resumed) {
			return true
		}
	}
	return false
}

func (d decisions) approved(wave, name string) bool {
	return slices.ContainsFunc(d.Approve, func(a v1alpha1.Approval) bool {
		return (a.Wave == "" || a.Wave == wave) && version.Means(a.Target, name)
	})
}

// status finds a target on the fleet, or returns nil.
func (j *Judge) status(name string) *v1alpha1.TargetStatus {
	targets := j.plan.Fleet.Status.Targets
	if at := slices.IndexFunc(targets, func(t v1alpha1.TargetStatus) bool { return t.Target == name }); at >= 0 {
		return &targets[at]
	}
	return nil
}

// track is status, but adds the target if it is missing. The pointer is good until the next call.
func (j *Judge) track(name string) *v1alpha1.TargetStatus {
	if j.status(name) == nil {
		_, isRevision := j.plan.Revision(name)
		j.plan.Fleet.Status.Targets = append(j.plan.Fleet.Status.Targets, v1alpha1.TargetStatus{Target: name, Revision: isRevision})
	}
	return j.status(name)
}

// Halted says why a target starts no runs, or nothing if it may.
func (j *Judge) Halted(name string) string {
	for _, halt := range j.decisions.Halt {
		if halt.Target == "" || version.Means(halt.Target, name) {
			return strings.TrimSuffix(name+" was halted by a person: "+text.Clip(halt.Reason, text.MaxQuoted), ": ")
		}
	}
	status := j.status(name)
	if status == nil {
		return ""
	}
	resume := fmt.Sprintf("; to send it on to the others all the same, run: kubectl maintenance rollout resume %s %s", j.policy.Name, name)
	if status.WithdrawnAt != nil && !j.decisions.forgiven(name, status.WithdrawnAt.Time) {
		return name + " is halted, because it was rolled back on request" + resume
	}
	open := slices.DeleteFunc(slices.Clone(status.Failures), func(f v1alpha1.TargetFailure) bool { return j.decisions.forgiven(name, f.At.Time) })
	if len(open) >= j.policy.Rollout.HaltAfter {
		where := strings.TrimSuffix(open[0].Instance+", which "+open[0].Cause, ", which ")
		return fmt.Sprintf("%s is halted, because it failed on %s%s", name, where, resume)
	}
	return ""
}

// countFailure holds a run against its targets, once.
func (j *Judge) countFailure(item *plan.Item, run string, targets ...string) {
	for _, name := range targets {
		j.storeFailure(name, v1alpha1.TargetFailure{Instance: item.Key(), Run: run, At: *j.plan.Time()})
	}
}

// storeFailure keeps the newest failures, in order. One that a record still shows must not push its way back in.
func (j *Judge) storeFailure(name string, failure v1alpha1.TargetFailure) {
	status := j.track(name)
	if len(status.Failures) >= maxFailures && !failure.At.After(status.Failures[0].At.Time) ||
		slices.ContainsFunc(status.Failures, func(f v1alpha1.TargetFailure) bool { return f.Run == failure.Run && f.Instance == failure.Instance }) {
		return
	}
	status.Failures = append(status.Failures, failure)
	slices.SortStableFunc(status.Failures, func(a, b v1alpha1.TargetFailure) int { return a.At.Compare(b.At.Time) })
	status.Failures = status.Failures[max(0, len(status.Failures)-maxFailures):]
}

// withdraw halts a target that a new request rolls back for the whole fleet.
func (j *Judge) withdraw() {
	request := j.plan.Request
	if !j.plan.Admitted || request.Rollback == nil || request.Selector != nil || len(request.Instances) > 0 {
		return
	}
	wanted := strings.TrimSpace(request.Rollback.Target)
	for _, available := range j.plan.Fleet.Status.Versions {
		if version.Means(wanted, available.Version) {
			j.track(available.Version).WithdrawnAt = j.plan.Time()
		}
	}
	for _, item := range j.plan.Items {
		var took v1alpha1.Values
		if served := item.Record.Requests[v1alpha1.ByRequest+request.Name]; served != nil && served.Undo != nil {
			took = served.Undo.To
		} else if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade {
			took = run.To
		}
		if name := plan.Meant(wanted, took); name != "" {
			j.track(name).WithdrawnAt = j.plan.Time()
		}
	}
}
