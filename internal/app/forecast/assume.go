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
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// simulatedWork stands in for every backup, restore, hook and object of a task.
var simulatedWork = v1alpha1.TypeRef{APIVersion: "simulation." + v1alpha1.APIVersion, Kind: "Work"}

// standInCheck is the name of the check that stands in for the policy's own.
const standInCheck = "stays as it is now"

// marks are the annotations by which the stand-ins tell one policy about an instance.
type marks struct {
	// health stands for the policy's own checks, and precheck names the precheck of the metrics that fails at the start.
	health, precheck string
	// running and revision are what the instance has once the forecast has changed it.
	running, revision string
	prefix            string
}

// The values of the mark health.
const (
	failing    = "failing"
	restarting = "restarting"
	unknown    = "unknown"
)

func marksOf(policyName string) marks {
	prefix := "simulation." + v1alpha1.Group + "/" + names.Hash(policyName)
	return marks{prefix: prefix,
		health: prefix + "-health", precheck: prefix + "-precheck", running: prefix + "-running", revision: prefix + "-revision"}
}

// marked is CEL for the value of a mark.
func marked(key string) string {
	return fmt.Sprintf("instance.metadata.?annotations[?%q].orValue('')", key)
}

// assume makes a policy whose gates are the real one's, and whose source, backups, hooks and verification need no outside world.
func (s *simulator) assume(o Options) (*policy.Policy, error) {
	pol, start := s.real, s.start
	spec := *pol.Spec.DeepCopy()
	spec.Mode, spec.Notices, spec.Notifications, spec.Metrics = "", nil, nil, nil
	simulated := v1alpha1.Task{TypeRef: simulatedWork, Spec: runtime.RawExtension{Raw: []byte(`{"simulated": true}`)},
		Succeeded: "now >= timestamp(resource.status.doneAt)"}
	object := &v1alpha1.HookResource{Task: simulated, Namespace: "'simulated'", Keep: true}
	for i := range spec.Hooks {
		hook := &spec.Hooks[i]
		hook.Job, hook.Resource, hook.Timeout = nil, object, "7d"
	}
	s.assumeUpkeep(&spec, object)
	if spec.Rehearsal != nil {
		spec.Rehearsal.MaxConcurrent = new(int32(pol.Rehearsal.MaxConcurrent * s.copies.rounds)) //nolint:gosec // At most mostCopies.
	}
	for i, check := range spec.Preflight {
		if slices.ContainsFunc(pol.Preflight.MetricChecks, func(t policy.MetricTest) bool { return t.Name == check.Name }) {
			spec.Preflight[i].Expression = v1alpha1.Expression(fmt.Sprintf("%s != %q", marked(s.marks.precheck), check.Name))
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
			spec.Version.Running = v1alpha1.Expression(fmt.Sprintf("%[1]s != '' ? %[1]s : (%s\n)", marked(s.marks.running), running))
		}
	} else if len(o.Release) > 0 {
		return nil, fmt.Errorf("--release: policy %s follows no version", pol.Name)
	}
	if b := spec.Backup; pol.Backup != nil {
		spec.Backup = &v1alpha1.BackupPolicy{ReuseWithin: b.ReuseWithin, Timeout: b.Timeout,
			Custom: &v1alpha1.CustomBackup{Task: simulated, Namespace: "'simulated'", Restore: &v1alpha1.CustomRestore{Task: simulated}}}
	}
	bad, err := failingTargets(spec, start, o.Fail)
	if err != nil {
		return nil, err
	}
	check := fmt.Sprintf("![%s, %s].exists(value, value in [%s]) && !(%s in [%q, %q])",
		marked(s.marks.running), marked(s.marks.revision), text.Join(bad), marked(s.marks.health), failing, restarting)
	spec.Verify = v1alpha1.VerifyPolicy{
		AssumeArrival: true, WatchFor: spec.Verify.WatchFor, StableFor: spec.Verify.StableFor, Conditions: spec.Verify.Conditions,
		Timeout: v1alpha1.Duration((pol.Verify.Timeout + pol.Verify.Settle()).String()), Outage: v1alpha1.OutagePolicy{Enabled: new(false)},
		Checks: []v1alpha1.Check{{Name: standInCheck, Expression: v1alpha1.Expression(check)}},
		UnknownWhen: []v1alpha1.Check{{Name: standInCheck,
			Expression: v1alpha1.Expression(fmt.Sprintf("%s == %q", marked(s.marks.health), unknown))}},
	}
	return policy.Compile(pol.Name, spec)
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
func failingTargets(spec v1alpha1.PolicySpec, start *plan.Plan, typed []string) (quoted []string, _ error) {
	var known []v1alpha1.Values
	for _, listed := range cmp.Or(spec.Version, &v1alpha1.VersionPolicy{}).Source.List {
		known = append(known, v1alpha1.Values{Version: listed.Version})
	}
	for _, r := range start.Revisions {
		known = append(known, v1alpha1.Values{Revision: r.Name, Pin: r.Labels[spec.Revision.PinLabel]})
	}
	for _, wanted := range typed {
		before := len(quoted)
		for _, v := range known {
			if name := target.MatchIn(wanted, v); name != "" {
				quoted = append(quoted, strconv.Quote(name))
			}
		}
		if len(quoted) == before {
			return nil, fmt.Errorf("--fail: policy %s has no target %s ahead; see kubectl maintenance versions, or add --release", start.Policy.Name, text.Quote(wanted))
		}
	}
	return quoted, nil
}
