package simulation_test

import (
	"cmp"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// rules are a policy, in a form that the oracle can read without the product's help.
type rules struct {
	// dropped are the versions that the source does not list for now.
	versions, excluded, dropped []string
	budget                      int
	// halts stands for onFailure: Halt, and mornings for a window from 06:00 to 12:30.
	backup, waves, halts, notice, mornings, frozen, suspended bool
	// judged reads the error rate, and undoesSoak stands for onSoakFailure: Rollback.
	judged, undoesSoak          bool
	smokeTested, noRollbackHook bool
	// naive takes an outage for a bad release.
	naive bool
	soak  v1alpha1.Duration
	// atOnce does without the canary, and patient leaves the times of a verification at their defaults.
	atOnce, patient bool
	proof           proof
	// checked reads status.serving, and composed the workload.
	checked, composed bool
	// invalid has a typing error in a freeze.
	invalid bool
	path    path
	// sleepRule suspends an instance that is scaled to zero.
	sleepRule bool
	// majorWaits lists pendingMajor, and asks for approval only of that.
	majorWaits bool
	// clientsUnread leaves running out of that setting.
	clientsUnread bool
	// tasks are the names of those that it has, and every is the period of those that have one.
	tasks []string
	every time.Duration
	// schedule replaces that of the fields above, where a forecast is checked. The oracle of the storms does not read it.
	schedule *v1alpha1.Schedule
}

// A path is how a policy keeps an upgrade from skipping a release line.
type path string

const byStep, byStops, byWhen path = "step", "stops", "when"

func (r rules) newest() string { return r.versions[len(r.versions)-1] }

func (r rules) stableFor() time.Duration {
	return map[bool]time.Duration{true: 2 * time.Minute, false: 20 * time.Second}[r.patient]
}

func (r rules) timeout() time.Duration {
	return map[bool]time.Duration{true: 15 * time.Minute, false: 90 * time.Second}[r.patient]
}

// firstSoak is that of the first wave, or of the canary.
func (r rules) firstSoak() time.Duration {
	if !r.waves {
		return time.Hour
	}
	return must(time.ParseDuration(string(cmp.Or(r.soak, "30s"))))
}

const (
	ownWindow     = "12:00-12:20"
	eveningWindow = "15:00-21:00"
	backupTimeout = 10 * time.Minute
	// hurriedSoak is that of the fix for an advisory.
	hurriedSoak = 10 * time.Second
	notice      = 3 * time.Minute
	// labelRelease lets the policy's selector leave revisions out, as a source leaves out versions.
	labelRelease = "release"
)

// open tells whether an instance with this annotation may be changed at a time.
func (r rules) open(annotation string, at time.Time) bool {
	minute := at.Hour()*60 + at.Minute()
	switch {
	case annotation == ownWindow:
		return minute >= 12*60 && minute < 12*60+20
	case annotation == eveningWindow:
		return minute >= 15*60 && minute < 21*60
	case annotation != "":
		return false
	}
	return !r.mornings || minute >= 6*60 && minute < 12*60+30
}

func (r rules) spec(s shape) v1alpha1.PolicySpec {
	spec := v1alpha1.PolicySpec{
		Instances: v1alpha1.Instances{TypeRef: redis}, Suspend: r.suspended,
		Schedule: v1alpha1.Schedule{Always: !r.mornings},
		Verify:   r.verifyPolicy(s),
	}
	if !s.smallest {
		spec.Rollout.MaxConcurrent = new(intstr.FromInt(r.budget))
	}
	if s.revisions {
		spec.Revision = r.revisionPolicy(s)
	} else if !s.noRelease {
		spec.Version = r.versionPolicy(s)
	}
	if s.settings {
		spec.Settings = r.settingsPolicy(s)
	}
	if s.tasks {
		spec.Tasks = r.tasksPolicy(s)
	}
	if s.bothTracks {
		spec.Revision = &v1alpha1.RevisionPolicy{}
	}
	if s.prechecked {
		spec.Preflight = []v1alpha1.Check{{Name: "disk", Expression: "!('" + labelDisk + "' in instance.metadata.labels)"}}
	}
	if r.sleepRule {
		spec.SuspendWhen = []v1alpha1.SuspendRule{{Reason: sleepReason, Expression: "instance.spec.?replicas.orValue(1) == 0"}}
	}
	if s.related {
		spec.Related, spec.Version.Object = []v1alpha1.Related{{Name: "release", TypeRef: holderKind}}, "release"
	}
	if r.mornings {
		spec.Schedule.Windows = []string{"06:00-12:30"}
	}
	if r.frozen {
		spec.Schedule.Freezes = []v1alpha1.Freeze{{From: "2027-01-01", Until: "2028-12-31"}}
	}
	if r.invalid {
		spec.Schedule.Freezes = append(spec.Schedule.Freezes, v1alpha1.Freeze{From: "2029-12-24", Until: "2029-13-01"})
	}
	if r.notice {
		spec.Schedule.Notice = v1alpha1.Duration(notice.String())
	}
	if r.schedule != nil {
		spec.Schedule = *r.schedule
	}
	if r.halts {
		spec.OnFailure = v1alpha1.FailureActionHalt
	}
	spec.Rollout.Waves = r.wavesOf(s)
	if r.judged {
		spec.Metrics = &v1alpha1.MetricsPolicy{Prometheus: v1alpha1.Prometheus{URL: "http://prometheus.example.org"}, Queries: []v1alpha1.MetricQuery{
			{Name: "errors", Query: "errors", Labels: map[string]v1alpha1.Expression{"service": "instance.metadata.name"}, Settle: v1alpha1.Duration(settle.String())},
		}}
		spec.Verify.Checks = append(spec.Verify.Checks, v1alpha1.Check{Name: "errors", Expression: "metrics.errors.now <= 2.0 * metrics.errors.before"})
	}
	if s.paired {
		spec.Rollout.Spread = []v1alpha1.Spread{pairs}
	}
	if s.hooked {
		spec.Hooks = slices.DeleteFunc(hooks(s), func(h v1alpha1.Hook) bool { return h.When == rollbackHook && r.noRollbackHook })
	}
	if r.undoesSoak {
		spec.Rollout.OnSoakFailure = v1alpha1.FailureActionRollback
	}
	if r.naive {
		spec.Verify.Outage.Enabled = new(false)
	}
	if s.rehearsed {
		spec.Rehearsal = rehearsalPolicy(s)
	}
	if r.backup || s.rehearsed {
		spec.Backup = backupPolicy(s)
	}
	if s.slow {
		makeCostly(&spec)
	}
	return spec
}

// reported is where a policy can read what runs.
func (s shape) reported(field string) v1alpha1.Expression {
	if s.related {
		return v1alpha1.Expression("related.release.status." + field)
	}
	return v1alpha1.Expression("instance.status." + field)
}

func (r rules) verifyPolicy(s shape) (verify v1alpha1.VerifyPolicy) {
	if !r.patient {
		verify.StableFor, verify.Timeout = v1alpha1.Duration(r.stableFor().String()), v1alpha1.Duration(r.timeout().String())
	}
	if r.proof == byCheck {
		runsTarget := "target.version.endsWith(" + s.reported("version") + ")"
		verify.Checks = append(verify.Checks, v1alpha1.Check{Name: "version", Expression: runsTarget})
	}
	if r.checked {
		verify.Checks = append(verify.Checks, v1alpha1.Check{Name: "serving", Expression: "instance.status.serving"})
	}
	if r.composed {
		verify.Composed = []v1alpha1.ComposedKind{{TypeRef: workloadKind}}
	}
	if r.smokeTested {
		verify.SmokeTest = smokeTestPolicy()
	}
	return verify
}

func (r rules) versionPolicy(s shape) *v1alpha1.VersionPolicy {
	version := &v1alpha1.VersionPolicy{FieldPath: "spec.version", Exclude: r.excluded}
	if r.proof == byRunning {
		version.Running = s.reported("version")
	}
	if s.changesLines() {
		version.Allow = "Minor"
	}
	if r.majorWaits {
		version.Allow = "Major"
	}
	switch r.path {
	case byStep:
		version.Step = "Minor"
	case byStops:
		version.Stops = []string{"7.3"}
	case byWhen:
		version.When = "int(candidate.split('.')[1]) <= int(current.split('.')[1]) + 1"
	}
	if s.desired {
		version.Desired = "instance.spec.desired"
	}
	if s.advised {
		version.Advisories = &v1alpha1.AdvisoriesPolicy{
			List: []v1alpha1.Advisory{
				{ID: "CVE-2027-1", Severity: "Critical", Published: "2027-03-01", Fixed: []string{s.release(firstRelease)}},
				// That release alone has a lesser flaw, so those who take it are hurried once more.
				{ID: "CVE-2027-2", Severity: "Low", Published: "2027-03-01",
					Affected: []v1alpha1.AffectedRange{{Introduced: s.release(firstRelease), LastAffected: s.release(firstRelease)}}},
			},
			FixWithin: map[string]v1alpha1.Duration{"Critical": "72h", "Low": "180d"},
			Expedite:  v1alpha1.Expedite{Skip: []v1alpha1.Gate{v1alpha1.GateNotice}, Soak: v1alpha1.Duration(hurriedSoak.String())},
		}
	}
	for _, v := range r.listed(s) {
		version.Source.List = append(version.Source.List, v1alpha1.ListedVersion{Version: v})
	}
	return version
}

// listed is what the source has, the lowest first.
func (r rules) listed(s shape) []string {
	all := append([]string{s.release(gitRelease)}, r.versions...)
	if r.majorWaits {
		all = append(all, pendingMajor)
	}
	return slices.DeleteFunc(all, func(v string) bool { return slices.Contains(r.dropped, v) })
}

func (r rules) wavesOf(s shape) (waves []v1alpha1.Wave) {
	if r.waves {
		first := &metav1.LabelSelector{MatchLabels: map[string]string{"name": "r0"}}
		waves = append(waves, v1alpha1.Wave{Name: "first", Soak: v1alpha1.Duration(r.firstSoak().String()), Selector: first})
	}
	switch {
	case r.majorWaits:
		waves = append(waves, v1alpha1.Wave{Name: "all", ApprovalFor: "Major"})
	case r.atOnce, s.approved:
		waves = append(waves, v1alpha1.Wave{Name: "all", Approval: s.approved})
	}
	return waves
}

func (r rules) revisionPolicy(s shape) *v1alpha1.RevisionPolicy {
	unlisted := append([]string{s.release(unlistedRelease)}, r.dropped...)
	return &v1alpha1.RevisionPolicy{Exclude: r.excluded, Selector: &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: labelRelease, Operator: metav1.LabelSelectorOpNotIn, Values: unlisted}},
	}}
}

func backupPolicy(s shape) *v1alpha1.BackupPolicy {
	if s.shared {
		return &v1alpha1.BackupPolicy{Timeout: "10m", K8up: &v1alpha1.K8upBackup{}}
	}
	if s.inPlace {
		stop := &v1alpha1.StopField{FieldPath: "spec.replicas", Stopped: "instance.status.replicas == 0"}
		stop.Value.Raw = []byte("0")
		paths := v1alpha1.Expression("['/data/" + strings.Join(volumes, "', '/data/") + "']")
		return &v1alpha1.BackupPolicy{Timeout: "10m", K8up: &v1alpha1.K8upBackup{Paths: paths, Stop: stop}}
	}
	custom := &v1alpha1.CustomBackup{Task: byPhase(customBackup, `{"of": "${instance.metadata.uid}"}`)}
	if s.beside {
		custom.Restore = &v1alpha1.CustomRestore{Task: byPhase(customRestore, `{"from": "${backup.metadata.name}"}`)}
	}
	return &v1alpha1.BackupPolicy{Timeout: "10m", Custom: custom}
}

// byPhase is an object that tells its result in status.phase.
func byPhase(t v1alpha1.TypeRef, spec string) v1alpha1.Task {
	return v1alpha1.Task{TypeRef: t, Spec: runtime.RawExtension{Raw: []byte(spec)},
		Succeeded: "resource.?status.phase.orValue('') == 'Succeeded'", Failed: "resource.?status.phase.orValue('') == 'Failed'"}
}

var policies = policy.NewCache()

// policy is the one from which the pipelines were made, so it has no typing error.
func (w *world) policy() *policy.Policy {
	valid := w.rules
	valid.invalid = false
	return must(policies.Compile(w.policyName, valid.spec(w.shape)))
}

func (w *world) storePolicy() {
	o := cluster.Update(cluster.Policy, "", w.policyName, types.UID("policy-"+w.policyName), "")
	must(0, cluster.SetJSON(o, "spec", w.rules.spec(w.shape)))
	w.put(o)
	if w.observed {
		w.storeObserver()
	}
	if w.revisions || w.bothTracks {
		w.publishRevisions()
	}
	if w.twoPolicies {
		w.storeAddon()
	}
	w.mostSlots = max(w.mostSlots, w.rules.budget)
	w.tickSpec, w.watchSpec = tickOf(w.policy()), pipeline.Watches(w.policy(), pipeline.Options{})[0].Spec.OperationTemplate.Spec
}

func tickOf(pol *policy.Policy) opsv1alpha1.OperationSpec {
	tick := pipeline.Tick(pol, pipeline.Options{}).Spec.OperationTemplate.Spec
	// The probes for rights are left out. With them, turning the backup on would stop the fleet until its pipeline was made anew.
	required := tick.Pipeline[0].Requirements
	required.RequiredResources = slices.DeleteFunc(required.RequiredResources, func(s opsv1alpha1.RequiredResourceSelector) bool {
		return s.Namespace != nil
	})
	return tick
}
