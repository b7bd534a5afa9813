package policy

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// LastWave is the name of the wave of instances that are in none of the policy's.
const LastWave = "(others)"

// Compile checks a policy. The error names every field that is wrong.
func Compile(name string, spec v1alpha1.PolicySpec) (*Policy, error) {
	var f faults
	if len(validation.IsDNS1123Label(name)) > 0 {
		f.add("metadata.name", "must be at most 63 lower-case letters, digits and hyphens, without a dot")
	}
	f.typeRef("spec.instances", spec.Instances.TypeRef)
	if spec.Version == nil && spec.Revision == nil && len(spec.Settings)+len(spec.Tasks) == 0 {
		f.add("spec.version", "set at least one of version, revision, settings and tasks")
	}
	actions := []v1alpha1.FailureAction{v1alpha1.FailureActionRollback, v1alpha1.FailureActionHalt}
	p := &Policy{
		Name:            name,
		Spec:            spec,
		Selector:        f.selector("spec.instances.selector", spec.Instances.Selector),
		Where:           f.optional("spec.instances.where", spec.Instances.Where, expr.Bool),
		RecordNamespace: f.namespace("spec.instances.recordNamespace", spec.Instances.RecordNamespace, DefaultRecordNamespace),
		Revision:        f.revision(spec.Revision),
		Related:         f.related(spec.Related),
		Observe:         choice(&f, "spec.mode", spec.Mode, "Enforce", "Enforce", "Observe") == "Observe",
		MinimumLead:     f.duration("spec.requests.minimumLead", spec.Requests.MinimumLead, 0),
		Announce:        f.duration("spec.requests.announce", spec.Requests.Announce, 15*time.Minute),
		Grace:           f.period("spec.requests.grace", spec.Requests.Grace, time.Hour),
		Notices:         f.notices(spec.Notices),
		Backup:          backupCompiler{&f}.backup(spec.Backup),
		Metrics:         f.metrics(spec.Metrics),
		OnFailure:       choice(&f, "spec.onFailure", string(spec.OnFailure), v1alpha1.FailureActionRollback, actions...),
		OnMajorFailure:  choice(&f, "spec.onMajorFailure", string(spec.OnMajorFailure), v1alpha1.FailureActionHalt, actions...),
	}
	p.Verify = f.verify(spec.Verify, spec.Instances.TypeRef, p.Metrics)
	aroundChange(&f, p)
	p.OnMinorFailure = choice(&f, "spec.onMinorFailure", string(spec.OnMinorFailure), "", actions...)
	for i, rule := range spec.SuspendWhen {
		at := index("spec.suspendWhen", i)
		f.present(at+".reason", rule.Reason)
		p.SuspendWhen = append(p.SuspendWhen, SuspendRule{
			NamedTest: NamedTest{rule.Reason, f.required(at+".expression", rule.Expression, expr.Bool, expr.Related)},
			Only:      choice(&f, at+".only", rule.Only, "", OnlyVersion, OnlyRevision),
		})
	}
	f.schedule(p, spec.Schedule)
	p.Version = versionCompiler{&f, p.Zone}.version(spec.Version)
	if p.Version != nil {
		p.Version.CrossAllow = spec.Requests.CrossAllow
	}
	p.Receivers = f.receivers(spec.Notifications, p.Zone)
	f.holder(p)
	p.Settings, p.Tasks = f.settings(spec.Settings), f.tasks(p)
	f.apart(WrittenBy(spec))
	p.Rehearsal = f.rehearsal(p)
	f.key("spec.requests.versionAnnotation", spec.Requests.VersionAnnotation)
	f.key("spec.requests.timeAnnotation", spec.Requests.TimeAnnotation)
	p.Rollout = rolloutCompiler{&f, p.Zone}.rollout(spec.Rollout)
	p.OwnSteps = f.operations(spec.Operations, p.MatchLabels())
	if err := f.err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (f *faults) schedule(p *Policy, s v1alpha1.Schedule) {
	const at = "spec.schedule"
	zone := f.zone(at+".timeZone", s.TimeZone)
	f.exactlyOne(at, "windows and always: true", len(s.Windows) > 0, s.Always)
	p.Zone = zone
	p.FromInstance = f.optional(at+".fromInstance", s.FromInstance, expr.String, expr.Related)
	p.MaxDeferral = f.period(at+".maxDeferral", s.MaxDeferral, 0)
	p.NoticePeriod = f.duration(at+".notice", s.Notice, 0)
	p.Timetable = schedule.Timetable{Always: s.Always, MinRemaining: f.duration(at+".minRemaining", s.MinRemaining, 0)}
	for i, window := range s.Windows {
		windows, err := schedule.ParseWindows(window, zone)
		f.check(index(at+".windows", i), err)
		p.Timetable.Windows = append(p.Timetable.Windows, windows...)
	}
	p.Timetable.Freezes = f.freezes(at+".freezes", s.Freezes, zone)
}

func (f *faults) revision(r *v1alpha1.RevisionPolicy) *Revision {
	if r == nil {
		return nil
	}
	f.key("spec.revision.pinLabel", r.PinLabel)
	return &Revision{
		MinimumAge:    f.duration("spec.revision.minimumAge", r.MinimumAge, 0),
		Selector:      f.selector("spec.revision.selector", r.Selector),
		PinLabel:      r.PinLabel,
		Adopt:         r.Adopt,
		ImmediateWhen: f.optional("spec.revision.immediateWhen", r.ImmediateWhen, expr.Bool, expr.Related),
		Exclude:       trimmed(r.Exclude),
		UpTo:          trimmed(r.UpTo),
		Capped:        r.UpTo != nil,
	}
}

// A rolloutCompiler reads spec.rollout. Its dates are in the policy's zone.
type rolloutCompiler struct {
	*faults
	zone *time.Location
}

func (f rolloutCompiler) rollout(r v1alpha1.RolloutPolicy) Rollout {
	const at = "spec.rollout"
	out := Rollout{
		MaxConcurrent: f.share(at+".maxConcurrent", r.MaxConcurrent, Share{N: 10, Percent: true}),
		SlowStart:     r.SlowStart,
		HaltAfter:     int(ptr.Deref(r.HaltAfter, 1)),
		Waves:         f.waves(r.Waves),
		Spread:        f.spreads(r.Spread),
		OnSoakFailure: choice(f.faults, at+".onSoakFailure", string(r.OnSoakFailure), v1alpha1.FailureActionHalt,
			v1alpha1.FailureActionRollback, v1alpha1.FailureActionHalt),
	}
	if out.HaltAfter < 1 || out.HaltAfter > 100 {
		f.add(at+".haltAfter", "must be from 1 to 100")
	}
	out.Blocked = map[string][]v1alpha1.BlockedTarget{}
	for i, block := range r.Exported.Blocked {
		f.present(index(at+".exported.blocked", i)+".instance", block.Instance)
		f.present(index(at+".exported.blocked", i)+".target", block.Target)
		instance := strings.TrimSpace(block.Instance)
		block.Target = strings.TrimSpace(block.Target)
		block.Reason = choice(f.faults, index(at+".exported.blocked", i)+".reason", string(block.Reason), v1alpha1.ReasonRolledBack,
			v1alpha1.ReasonRolledBack, v1alpha1.ReasonReverted, v1alpha1.ReasonVerificationFailed)
		out.Blocked[instance] = append(out.Blocked[instance], block.BlockedTarget)
	}
	for i, approval := range r.Approve {
		f.present(index(at+".approve", i)+".target", approval.Target)
		if approval.Wave != "" && !slices.ContainsFunc(out.Waves, func(w Wave) bool { return w.Name == approval.Wave }) {
			f.add(index(at+".approve", i)+".wave", "there is no wave "+text.Quote(approval.Wave))
		}
	}
	for i, resume := range r.Resume {
		f.present(index(at+".resume", i)+".target", resume.Target)
		_, err := schedule.ParseTime(resume.At, f.zone)
		f.check(index(at+".resume", i)+".at", err)
	}
	return out
}

func (f rolloutCompiler) waves(specs []v1alpha1.Wave) []Wave {
	if len(specs) > 16 {
		f.add("spec.rollout.waves", "must be at most 16")
		return nil
	}
	var waves []Wave
	takesAll := false
	for i, spec := range specs {
		at := index("spec.rollout.waves", i)
		f.present(at+".name", spec.Name)
		if slices.ContainsFunc(waves, func(w Wave) bool { return w.Name == spec.Name }) {
			f.add(at+".name", "another wave is named "+text.Quote(spec.Name))
		}
		if takesAll {
			f.add(at, "would be empty, because the wave before it has neither selector nor size and takes all that is left")
		}
		takesAll = spec.Selector == nil && spec.Size == nil
		var approval version.Allow
		if spec.Approval {
			approval = version.Patch
		}
		waves = append(waves, Wave{
			Name:      spec.Name,
			Selector:  f.selector(at+".selector", spec.Selector),
			Size:      f.share(at+".size", spec.Size, Share{}),
			Soak:      f.duration(at+".soak", spec.Soak, 0),
			HaltAfter: f.share(at+".haltAfter", spec.HaltAfter, Share{}),
			Approval:  choice(f.faults, at+".approvalFor", spec.ApprovalFor, approval, version.Minor, version.Major),
		})
	}
	if len(waves) > 0 && !takesAll {
		waves = append(waves, Wave{Name: LastWave, Selector: labels.Everything()})
	}
	return waves
}

func (f *faults) verify(v v1alpha1.VerifyPolicy, kind v1alpha1.TypeRef, metrics Metrics) Verify {
	const at = "spec.verify"
	out := Verify{
		Conditions: trimmed(v.Conditions),
		Composed:   v.Composed,
		Outage:     f.outage(v.Outage),
		StableFor:  f.duration(at+".stableFor", v.StableFor, 2*time.Minute),
		Timeout:    f.period(at+".timeout", v.Timeout, 15*time.Minute),
		WatchFor:   f.duration(at+".watchFor", v.WatchFor, 24*time.Hour),

		AssumeArrival: v.AssumeArrival,
	}
	switch {
	case v.Conditions == nil:
		out.Conditions, out.DefaultConditions = []string{"Ready", "Synced"}, true
	case len(v.Conditions) == 0 && len(v.Checks) == 0 && !cluster.IsWorkload(kind):
		f.add(at+".conditions", "is empty and there are no checks, so nothing would show that a change worked")
	}
	out.Checks, out.MetricChecks = f.checks(at+".checks", v.Checks, metrics)
	out.ChecksTarget = slices.ContainsFunc(out.Checks, func(check NamedTest) bool { return check.Test.Reads(expr.Target) })
	for i, state := range v.UnknownWhen {
		field := index(at+".unknownWhen", i)
		f.present(field+".name", state.Name)
		out.UnknownWhen = append(out.UnknownWhen, NamedTest{state.Name, f.required(field+".expression", state.Expression, expr.Bool, expr.Related)})
	}
	for i, kind := range v.Composed {
		f.typeRef(index(at+".composed", i), kind.TypeRef)
	}
	if test := v.SmokeTest; test != nil {
		out.SmokeTest = &SmokeTest{
			Namespace: f.optional(at+".smokeTest.namespace", test.Namespace, expr.String),
			Spec:      f.template(at+".smokeTest.spec", test.Spec, expr.Target),
		}
	}
	return out
}

// checks sorts out those that read metrics.
func (f *faults) checks(at string, specs []v1alpha1.Check, metrics Metrics) (plain []NamedTest, measured []MetricTest) {
	for i, check := range specs {
		f.present(index(at, i)+".name", check.Name)
		field := index(at, i) + ".expression"
		test := NamedTest{check.Name, f.required(field, check.Expression, expr.Bool, expr.Target, expr.Related, expr.Metrics)}
		if len(test.Test.MetricPaths()) > 0 {
			measured = append(measured, MetricTest{test, f.metricUses(field, test.Test, metrics)})
		} else {
			plain = append(plain, test)
		}
	}
	return plain, measured
}
