package forecast

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// AssumeHealthy marks the manifests of a policy's kind that have no status, as those from Git. Every command then takes them to be healthy.
func AssumeHealthy(store *runner.Store, pol *policy.Policy) error {
	instances, err := runner.View{Store: store}.List(pol.Spec.Instances.TypeRef, "", nil)
	for instance := range instances {
		if instance.Object["status"] == nil {
			marked := instance.DeepCopy()
			cluster.Set(marked, "true", "metadata", "annotations", plan.AnnotationFromGit)
			store.Add(marked)
		}
	}
	return err
}

// OfPresent is what every command assumes, even one that does not look ahead.
func OfPresent(store *runner.Store, pol *policy.Policy) (all []string) {
	instances, _ := runner.View{Store: store}.List(pol.Spec.Instances.TypeRef, "", nil) // A tick has read them.
	fromGit := 0
	for instance := range instances {
		if cluster.String(instance, "metadata", "annotations", plan.AnnotationFromGit) != "" {
			fromGit++
		}
	}
	if fromGit > 0 {
		all = append(all, fmt.Sprintf("The files have %s without a status. Such an instance is healthy.", text.Count(fromGit, "instance")))
	}
	if len(pol.Metrics.Queries) > 0 {
		all = append(all, "No query is sent. The metrics say what they said to the last tick, and pass where it did not ask.")
	}
	if len(pol.OwnSteps) > 0 {
		all = append(all, "No step of your own holds an instance.")
	}
	return all
}

func (s *simulator) assumptions(o Options) []string {
	pol, start := s.real, s.start
	all := OfPresent(s.store, pol)
	add := func(applies bool, format string, args ...any) {
		if applies {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	add(true, "A tick comes every %s, and the watches are installed. Nobody edits an instance or a policy.", schedule.FormatDuration(s.gap))
	add(len(o.Release) == 0, "No new version or revision appears.")
	add(len(o.Release) > 0, "%s appears, and nothing else.", text.Join(o.Release))
	for _, typed := range o.Release {
		why := refusal(pol, start, typed)
		add(why != "", "No instance will take %s: %s.", typed, why)
	}
	add(true, "Each backup, hook, rehearsal and change succeeds%s. An instance that is not healthy now stays so.",
		map[bool]string{true: ", except a change to " + text.Join(o.Fail)}[len(o.Fail) > 0])
	all = append(all, s.pace.assumptions()...)
	add(pol.Backup != nil && pol.Backup.Every > 0, "Scheduled backups take no slot.")
	add(!pol.CanShowArrival(), "Each instance shows that its change has arrived. The policy names no evidence of that, so the first run may well be inconclusive.")
	add(len(pol.Verify.MetricChecks) > 0, "The metrics pass after each change, and count from %s after it.",
		schedule.FormatDuration(pol.Verify.Settle()))
	add(len(o.Fail) > 0 && pol.Rollout.OnSoakFailure == v1alpha1.FailureActionRollback, "That failure shows in the verification, and not in a soak.")
	add(start.Fleet.Status.Outage.Lasts(), "The present outage holds nothing back, and no other comes.")
	add(len(pol.Spec.Preflight) > 0, "What the prechecks read stays as it is now.")
	approvals := slices.ContainsFunc(pol.Rollout.Waves, func(w policy.Wave) bool { return w.Approval != "" })
	add(approvals && o.Approve, "Each approval is given at once.")
	add(approvals && !o.Approve, "Nobody approves a wave; --approve assumes that someone does.")
	add(pol.Version != nil && pol.Version.When != nil, "What spec.version.when reads of statuses and related objects stays as it is now.")
	add(len(pol.Settings) > 0, "The API server accepts each pending value, and the service reports it after its change.")
	add(slices.ContainsFunc(pol.Tasks, func(t policy.Task) bool { return t.When != nil }),
		"A task's when is false once the task has run, and stays so. One that turns true inside a window may be shown a window late.")
	add(pol.Advisories() != nil, "No new advisory appears.")
	add(len(start.Copies) > 0, "A copy that has no slot, or that hangs in its deletion, stays.")
	add(s.copies.rounds > 1, "The fleet is large, so the end of a rehearsal may be noticed up to %d rehearsals late.", (s.copies.rounds+1)/2)
	add(pol.Observe, "The policy is enforced, although it only observes now.")
	add(s.coarse, "The fleet has many different windows, so a run may be shown up to %s later in its window than it will start.",
		schedule.FormatDuration(s.slack))
	calendars := start.Fleet.Status.Calendars
	add(len(calendars.Names) > 0 && calendars.Read, "The ticks read calendar %s, and nobody edits or adds one.", text.Join(calendars.Names))
	add(len(calendars.Names) > 0 && !calendars.Read, "Calendar %s stays unreadable.", text.Join(calendars.Names))
	for _, other := range slices.SortedFunc(slices.Values(s.policies), func(a, b neighbour) int { return strings.Compare(a.Name, b.Name) }) {
		add(other.Name != pol.Name, "%s", s.assumptionOn(other))
	}
	add(len(s.simulators) > 1, "Where the ticks of two policies fall into one minute, that of the first name comes first.")
	add(s.yielded, "Where an instance gives up waiting for another policy, its run may be shown up to %s late.",
		schedule.FormatDuration(s.patience()))
	add(len(pol.OwnSteps) == 0, "No step of your own holds an instance.")
	add(true, "An expression that reads now is evaluated at least once a day.")
	return all
}

// refusal says why the rules keep a release from every instance, or nothing if one may take it.
func refusal(pol *policy.Policy, start *plan.Plan, typed string) (why string) {
	name, _, _ := strings.Cut(typed, "@")
	release, _ := pol.Pattern().Parse(strings.TrimSpace(name))
	for _, item := range start.Items {
		if current, err := pol.Pattern().Parse(item.Version()); err == nil && current.Family() == release.Family() {
			if why = pol.Version.Rules.Refuses(current, release); why == "" {
				break
			}
		}
	}
	return why
}
