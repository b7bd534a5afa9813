package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// simulatedBackup stands in for every backend.
var simulatedBackup = v1alpha1.TypeRef{APIVersion: "simulation." + v1alpha1.APIVersion, Kind: "Backup"}

// annotationFailing marks an instance that fails the policy's own checks, which the forecast replaces.
const annotationFailing = "simulation." + v1alpha1.Group + "/failing"

// annotationPrecheck names the precheck of the metrics that an instance fails at the start.
const annotationPrecheck = "simulation." + v1alpha1.Group + "/precheck"

// annotationRunning is the version that an instance runs once the forecast has changed it.
const annotationRunning = "simulation." + v1alpha1.Group + "/running"

// annotationRevision is the same for its revision.
const annotationRevision = "simulation." + v1alpha1.Group + "/revision"

// assume makes a policy whose gates are the real one's, and whose source, backups and verification need no outside world.
func assume(pol *policy.Policy, start *plan.Plan, o Options) (*policy.Policy, error) {
	spec := *pol.Spec.DeepCopy()
	spec.Mode, spec.Notices, spec.Notifications, spec.Metrics, spec.Hooks = "", nil, nil, nil, nil
	for i, check := range spec.Preflight {
		if slices.ContainsFunc(pol.Preflight.MetricChecks, func(t policy.MetricTest) bool { return t.Name == check.Name }) {
			spec.Preflight[i].Expression = v1alpha1.Expression(fmt.Sprintf("instance.metadata.?annotations[?%q].orValue('') != %q", annotationPrecheck, check.Name))
		}
	}
	for i := range spec.Rollout.Waves {
		if wave := &spec.Rollout.Waves[i]; o.Approve {
			wave.Approval, wave.ApprovalFor = false, ""
		}
	}
	if spec.Version != nil {
		list, err := offered(pol, start, o.Release)
		if err != nil {
			return nil, err
		}
		spec.Version.Source, spec.Version.EndOfLife = v1alpha1.VersionSource{List: list}, nil
		spec.Version.Repositories = pol.Version.Repositories
		if advisories := spec.Version.Advisories; advisories != nil && advisories.OSV != nil {
			advisories.OSV, advisories.List = nil, append(advisories.List, slices.DeleteFunc(slices.Clone(start.Fleet.Status.Advisories), func(a v1alpha1.Advisory) bool {
				_, err := advisory.Read(a, pol.Pattern(), pol.Zone)
				return err != nil || !pol.Advisories().Takes(a)
			})...)
			if len(advisories.List) == 0 {
				spec.Version.Advisories = nil
			}
		}
		if running := spec.Version.Running; running != "" {
			spec.Version.Running = v1alpha1.Expression(fmt.Sprintf("instance.metadata.?annotations[?%[1]q].hasValue() ? instance.metadata.annotations[%[1]q] : (%s\n)",
				annotationRunning, running))
		}
	} else if len(o.Release) > 0 {
		return nil, fmt.Errorf("--release: policy %s follows no version", pol.Name)
	}
	if b := spec.Backup; pol.Backup != nil {
		task := v1alpha1.Task{TypeRef: simulatedBackup, Spec: runtime.RawExtension{Raw: []byte(`{"simulated": true}`)},
			Succeeded: v1alpha1.Expression(fmt.Sprintf("now - timestamp(resource.metadata.creationTimestamp) >= duration(%q)", *o.BackupTakes))}
		spec.Backup = &v1alpha1.BackupPolicy{ReuseWithin: b.ReuseWithin, Timeout: b.Timeout,
			Custom: &v1alpha1.CustomBackup{Task: task, Namespace: "'simulated'", Restore: &v1alpha1.CustomRestore{Task: task}}}
	}
	failing, err := failingTargets(spec, start, o.Fail)
	if err != nil {
		return nil, err
	}
	check := fmt.Sprintf("![%q, %q].exists(key, instance.metadata.?annotations[?key].orValue('') in [%s]) && !instance.metadata.?annotations[?%q].hasValue()",
		annotationRunning, annotationRevision, text.Join(failing), annotationFailing)
	spec.Verify = v1alpha1.VerifyPolicy{
		AssumeArrival: true, WatchFor: spec.Verify.WatchFor,
		Conditions: spec.Verify.Conditions, Timeout: spec.Verify.Timeout, Outage: v1alpha1.OutagePolicy{Enabled: new(false)},
		Checks: []v1alpha1.Check{{Name: "assumed to work", Expression: v1alpha1.Expression(check)}},
		// A stand-in answers a change at once, so the time that it takes is added here.
		StableFor: v1alpha1.Duration((pol.Verify.StableFor + max(*o.UpgradeTakes, pol.Verify.Settle())).String()),
	}
	assumed, err := policy.Compile(pol.Name, spec)
	if err != nil {
		return nil, fmt.Errorf("cannot simulate policy %s: %w", pol.Name, err)
	}
	return assumed, nil
}

// keepFailing has an instance go on failing the precheck of the metrics that it fails at the start.
func (w *simulator) keepFailing(instance *cluster.Object, item *plan.Item) {
	if failed := item.Status.Preflight; failed != nil {
		cluster.Set(instance, failed.Name, "metadata", "annotations", annotationPrecheck)
		w.Store.Put(instance.DeepCopy())
	}
}

// offered is the source as it is now, without the versions below all instances, which would only slow each step.
func offered(pol *policy.Policy, start *plan.Plan, releases []string) ([]v1alpha1.ListedVersion, error) {
	lowest := map[string]version.Version{}
	for _, item := range start.Items {
		if v, err := pol.Pattern().Parse(item.Version()); err == nil {
			if known, ok := lowest[v.Family()]; !ok || version.Compare(v, known) < 0 {
				lowest[v.Family()] = v
			}
		}
	}
	list, listed := []v1alpha1.ListedVersion{{Version: policy.NoVersion}}, map[string]bool{}
	if pol.Version.OfChart {
		list[0].AppVersion = policy.NoVersion // The list stays one of a chart, even if no appVersion is known.
	}
	for _, available := range start.Fleet.Status.Versions {
		v, _ := pol.Pattern().Parse(available.Version)
		if !listed[v.Family()] || version.Compare(v, lowest[v.Family()]) >= 0 {
			listed[v.Family()] = true
			list = append(list, v1alpha1.ListedVersion{Version: available.Version, AppVersion: available.AppVersion,
				Released: text.Time(cmp.Or(available.Released, available.FirstSeen, start.Time()).Time)})
		}
	}
	for _, typed := range releases {
		name, when, dated := strings.Cut(typed, "@")
		v, err := pol.Pattern().Parse(strings.TrimSpace(name))
		at := start.Now
		if dated && err == nil {
			at, err = schedule.ParseInstant(when, pol.Zone)
		}
		if err != nil {
			return nil, fmt.Errorf("--release: %w", err)
		}
		if _, run := lowest[v.Family()]; !run {
			return nil, fmt.Errorf("--release: no instance of policy %s runs a version with the variant and the number of parts of %s", pol.Name, v)
		}
		if !slices.ContainsFunc(list, func(l v1alpha1.ListedVersion) bool { return l.Version == v.String() }) {
			list = append(list, v1alpha1.ListedVersion{Version: v.String(), Released: text.Time(at)})
		}
	}
	return list, nil
}

// failingTargets are the versions and revisions that a person means, as CEL strings.
func failingTargets(spec v1alpha1.PolicySpec, start *plan.Plan, typed []string) (failing []string, _ error) {
	var known []v1alpha1.Values
	for _, listed := range cmp.Or(spec.Version, &v1alpha1.VersionPolicy{}).Source.List {
		known = append(known, v1alpha1.Values{Version: listed.Version})
	}
	for _, r := range start.Revisions {
		known = append(known, v1alpha1.Values{Revision: r.Name, Pin: r.Labels[spec.Revision.PinLabel]})
	}
	for _, wanted := range typed {
		before := len(failing)
		for _, v := range known {
			if name := target.MatchIn(wanted, v); name != "" {
				failing = append(failing, strconv.Quote(name))
			}
		}
		if len(failing) == before {
			return nil, fmt.Errorf("--fail: policy %s has no target %s ahead; see kubectl maintenance versions, or add --release", start.Policy.Name, text.Quote(wanted))
		}
	}
	return failing, nil
}

func assumptions(pol *policy.Policy, start *plan.Plan, o Options, w *simulator) []string {
	var all []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	add(true, "Ticks come every minute, and the watches are installed. Nobody edits an instance or the policy.")
	add(len(o.Release) == 0, "No new version or revision appears.")
	add(len(o.Release) > 0, "%s appears, and nothing else.", text.Join(o.Release))
	for _, typed := range o.Release {
		why := refusal(pol, start, typed)
		add(why != "", "No instance will take %s: %s.", typed, why)
	}
	add(pol.Backup != nil, "Each backup succeeds, and takes %s.", schedule.FormatDuration(*o.BackupTakes))
	add(pol.Backup != nil && pol.Backup.Every > 0, "Scheduled backups take no slot.")
	add(true, "Each change takes %s and passes verification%s. An instance that is unhealthy now stays so.",
		schedule.FormatDuration(*o.UpgradeTakes), map[bool]string{true: ", except one to " + text.Join(o.Fail)}[len(o.Fail) > 0])
	add(!pol.CanShowArrival(), "Each instance shows that its change has arrived. The policy names no evidence of that, so the first run may well be inconclusive.")
	add(len(pol.Verify.MetricChecks) > 0, "No query is sent. Each instance has its metrics, and they count from %s after its change.", schedule.FormatDuration(pol.Verify.Settle()))
	add(len(o.Fail) > 0 && pol.Rollout.OnSoakFailure == v1alpha1.FailureActionRollback, "That failure shows in the verification, and not in a soak.")
	add(start.Fleet.Status.Outage.Lasts(), "The present outage holds nothing back, and no other comes.")
	add(len(pol.Spec.Preflight) > 0, "What the prechecks read stays as it is now.")
	add(len(pol.Hooks) > 0, "Each hook succeeds, and takes no time.")
	add(w.unreported > 0, "Instances without any condition (%d) are healthy.", w.unreported)
	approvals := slices.ContainsFunc(pol.Rollout.Waves, func(w policy.Wave) bool { return w.Approval != "" })
	add(approvals && o.Approve, "Each approval is given at once.")
	add(approvals && !o.Approve, "Nobody approves a wave; --approve assumes that someone does.")
	add(pol.Version != nil && pol.Version.When != nil, "What spec.version.when reads of statuses and related objects stays as it is now.")
	add(pol.Advisories() != nil, "No new advisory appears.")
	add(pol.Rehearsal != nil, "Each rehearsal that has not failed passes, and takes no time.")
	add(pol.Observe, "The policy is enforced, although it only observes now.")
	add(w.coarse, "The fleet has many different windows, so a run may be shown up to %s later in its window than it will start.", schedule.FormatDuration(w.slack))
	add(true, "No step of your own and no other policy holds an instance. An expression that reads now is evaluated at least once a day.")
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
