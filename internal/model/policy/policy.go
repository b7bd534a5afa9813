// Package policy turns a MaintenancePolicy into values that are known to be
// valid, with the defaults filled in.
package policy

import (
	"cmp"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// DefaultRecordNamespace holds the records of cluster-scoped instances, unless the policy names another.
const DefaultRecordNamespace = "crossplane-system"

// DefaultAnnounceReason is that of the Event which announces an upgrade, unless the policy names another.
const DefaultAnnounceReason = "MaintenanceAnnounced"

// A Policy is a valid MaintenancePolicy. It is shared between calls and never changed.
type Policy struct {
	Name string
	Spec v1alpha1.PolicySpec

	Selector        labels.Selector
	Where           *expr.Program
	RecordNamespace string
	SuspendWhen     []SuspendRule
	Related         []Related
	// Observe writes only the fleet and the records.
	Observe bool

	Zone         *time.Location
	Timetable    schedule.Timetable
	FromInstance *expr.Program
	MaxDeferral  time.Duration
	NoticePeriod time.Duration

	// Revision, Version and Backup are nil where the policy has none.
	Revision *Revision
	Version  *Version
	Backup   *Backup
	Settings []Setting
	Tasks    []Task

	Announce, Grace, MinimumLead time.Duration

	Rollout Rollout
	Verify  Verify
	// Metrics has no queries where the policy has none.
	Metrics   Metrics
	Preflight Preflight
	Hooks     []Hook
	// Rehearsal is nil where the policy has none.
	Rehearsal *Rehearsal

	// OnMinorFailure is empty where the policy does not set it.
	OnFailure, OnMinorFailure, OnMajorFailure v1alpha1.FailureAction

	Notices   []NoticeRule
	Receivers []Receiver
	// OwnSteps are those of spec.operations.
	OwnSteps []opsv1alpha1.PipelineStep
}

// A NamedTest is an expression with the name that messages give it.
type NamedTest struct {
	Name string
	Test *expr.Program
}

// What a SuspendRule may be narrowed to.
const (
	OnlyVersion  = "Version"
	OnlyRevision = "Revision"
)

// A SuspendRule suspends an instance or, with Only, one of its fields.
type SuspendRule struct {
	NamedTest
	Only string
}

// Related finds one other object of an instance. Without ObjectName it is a composed resource.
type Related struct {
	Name                         string
	Type                         v1alpha1.TypeRef
	ObjectName, Namespace, Where *expr.Program
}

// Revision chooses composition revisions.
type Revision struct {
	MinimumAge    time.Duration
	Selector      labels.Selector
	PinLabel      string
	Exclude, UpTo []string
	// Capped is true if the policy has an upTo, even an empty one.
	Capped        bool
	Adopt         bool
	ImmediateWhen *expr.Program
}

// Version chooses versions.
type Version struct {
	Field FieldPath
	// Holder is the related object that has the field. It is nil if the instance has.
	Holder        *Related
	OnRequestOnly bool
	Running       *expr.Program
	// Desired is nil unless Git says which version an instance takes.
	Desired *expr.Program
	// Pattern is nil where the spelling is built in.
	Pattern *version.Pattern
	Rules   version.Rules
	Path    version.Path
	When    *expr.Program
	// CrossAllow is true if a tenant may ask for more than Rules allow.
	CrossAllow bool
	UpTo       []version.Version
	// Capped is true if the policy has an upTo, even an empty one.
	Capped     bool
	MinimumAge time.Duration
	// Repositories are the full names of those whose tags the source lists. It is empty if the policy names none.
	Repositories []string

	// Source is nil where the versions are Listed in the policy.
	Source   source.Source
	Listed   []version.Release
	CacheFor time.Duration
	// OfChart is true where the versions are those of a Helm chart, and not of what it installs.
	OfChart bool
	// EndOfLife is nil where the policy has none.
	EndOfLife *EndOfLife
	// Advisories is nil where the policy has none.
	Advisories *Advisories
}

// Rollout paces a fleet.
type Rollout struct {
	MaxConcurrent Share
	SlowStart     bool
	HaltAfter     int
	OnSoakFailure v1alpha1.FailureAction
	Waves         []Wave
	Spread        []Spread
	// Blocked has the blocked targets from Git, by instance.
	Blocked map[string][]v1alpha1.BlockedTarget
}

// A Wave is a part of the fleet.
type Wave struct {
	Name     string
	Selector labels.Selector
	// Size is zero for a wave that takes all that its selector matches.
	Size Share
	Soak time.Duration
	// HaltAfter is zero where the wave's failures count towards the rollout's.
	HaltAfter Share
	// Approval is the smallest change that needs one. Patch stands for every change, and it is empty if none does.
	Approval version.Allow
}

// Verify tells a working instance.
type Verify struct {
	Conditions []string
	// DefaultConditions is true if the policy names none. They are then not asked of a workload.
	DefaultConditions bool
	// Checks read only objects, and MetricChecks also metrics.
	Checks       []NamedTest
	MetricChecks []MetricTest
	// UnknownWhen are the states in which conditions and checks say nothing.
	UnknownWhen []NamedTest
	Outage      OutageRules
	// ChecksTarget is true if a check reads target, and so can tell after the change from before it.
	ChecksTarget       bool
	Composed           []v1alpha1.ComposedKind
	SmokeTest          *SmokeTest
	StableFor, Timeout time.Duration
	WatchFor           time.Duration
	AssumeArrival      bool
}

// A SmokeTest is a Job's template.
type SmokeTest struct {
	Namespace *expr.Program
	Spec      *expr.Template
}

// Backup is one backend: K8up, or else Custom, which the presets also become.
type Backup struct {
	ReuseWithin, Timeout, Every time.Duration

	Namespace *expr.Program
	K8up      *K8up
	Custom    *Custom

	noRestore string
	// Velero is set beside Custom where Velero saves volumes.
	Velero *Velero
}

// Stop is how a restore in place stops the service. It is nil if the policy has no such restore.
func (p *Policy) Stop() *Stop {
	if p.Backup == nil || p.Backup.K8up == nil {
		return nil
	}
	return p.Backup.K8up.Stop
}

// CannotRestore says why the policy has no restore, and what to set. It is empty if there is one.
func (p *Policy) CannotRestore() string {
	if p.Backup == nil {
		return "the policy has no backup; set spec.backup to a backend, such as k8up"
	}
	return p.Backup.noRestore
}

// K8up copies an instance's Schedule.
type K8up struct {
	Schedule, Paths *expr.Program
	Stop            *Stop
}

// Velero says which volumes a backup of its preset must hold.
type Velero struct {
	// Namespace has the claims. Claims is nil where all of them must be saved.
	Namespace, Claims *expr.Program
	FileSystem        bool
}

// Stop is how a service is stopped for a restore.
type Stop struct {
	Field   FieldPath
	Value   any
	Stopped *expr.Program
}

// IsSetOn tells whether an instance has the value that stops it. It is false for a nil Stop.
func (s *Stop) IsSetOn(instance *cluster.Object) bool {
	return s != nil && cluster.Has(instance, s.Value, s.Field...)
}

// Custom backs up by creating one object.
type Custom struct {
	Work
	FinishedAt *expr.Program

	Restore          *Work
	Original, Refuse *expr.Program

	// Database is nil where nothing is read before a backup.
	Database *Database
}

// A Database is the operator's object that a backup is taken of.
type Database struct {
	Type v1alpha1.TypeRef
	Name *expr.Program
	// Unfit says why it can have no backup that restores, and Image what has written its data. Both see it as original.
	Unfit, Image *expr.Program
}

// Work is an object to create and the tests of its outcome.
type Work struct {
	Type                       v1alpha1.TypeRef
	Spec                       *expr.Template
	Succeeded, Failed, Message *expr.Program
}

// RecordNamespaceOf is where the record of an instance in namespace lives.
func (p *Policy) RecordNamespaceOf(namespace string) string {
	if namespace == "" {
		return p.RecordNamespace
	}
	return namespace
}

// RecordKey names an instance's record in the ledger of writes.
func (p *Policy) RecordKey(item *plan.Item) string {
	return ledger.Key(v1alpha1.KindRecord, p.RecordNamespaceOf(item.Namespace), names.Record(p.Name, item.Name))
}

// Timeless is true if what Select reads of an instance changes only with that instance: not with the time, nor with related objects.
func (p *Policy) Timeless() bool {
	programs := []*expr.Program{p.Where, p.FromInstance, cmp.Or(p.Version, &Version{}).Running, cmp.Or(p.Version, &Version{}).Desired,
		cmp.Or(p.Revision, &Revision{}).ImmediateWhen, cmp.Or(p.Rehearsal, &Rehearsal{}).When}
	for _, rule := range p.SuspendWhen {
		programs = append(programs, rule.Test)
	}
	for _, spread := range p.Rollout.Spread {
		programs = append(programs, spread.By, spread.Place)
	}
	for _, check := range slices.Concat(p.Verify.Checks, p.Preflight.Checks) {
		programs = append(programs, check.Test)
	}
	return len(p.Related)+len(p.Settings)+len(p.Tasks)+len(p.Notices)+len(p.Metrics.Queries) == 0 && !p.ReadsTarget() &&
		cmp.Or(p.Version, &Version{}).When == nil &&
		!slices.ContainsFunc(programs, func(program *expr.Program) bool { return program.Reads(expr.Now) })
}

// Selects tells whether the policy covers an instance. If its where cannot be evaluated it does, so that a record can say so.
func (p *Policy) Selects(instance *cluster.Object, now time.Time) (bool, error) {
	return Selects(p.Selector, p.Where, instance, now)
}

// Selects applies a policy's selector and its where, which may be nil.
func Selects(selector labels.Selector, where *expr.Program, instance *cluster.Object, now time.Time) (bool, error) {
	return SelectsWithin(nil, selector, where, instance, now)
}

// SelectsWithin is Selects with the where charged to a meter.
func SelectsWithin(meter *expr.Meter, selector labels.Selector, where *expr.Program, instance *cluster.Object,
	now time.Time) (bool, error) {
	if IsCopy(instance) {
		return false, nil
	}
	if matches := selector.Empty() || selector.Matches(labels.Set(instance.GetLabels())); !matches || where == nil {
		return matches, nil
	}
	selected, err := where.Bool(expr.Vars{expr.Instance: instance.Object, expr.Now: now}.Metered(meter))
	return selected || err != nil, err
}

// Pattern reads the policy's versions. It is nil, and can still be used, where their spelling is built in.
func (p *Policy) Pattern() *version.Pattern {
	if p.Version == nil {
		return nil
	}
	return p.Version.Pattern
}

// MatchLabels is the part of the selector that Crossplane can apply itself.
func (p *Policy) MatchLabels() map[string]string {
	if selector := p.Spec.Instances.Selector; selector != nil {
		return selector.MatchLabels
	}
	return nil
}

// Steps lists, in order, the steps without which the policy cannot be kept.
// Request is nil unless the pipeline is a one-off Operation's.
func (p *Policy) Steps(request *v1alpha1.RequestSpec) []string {
	steps := []string{v1alpha1.KindSelect, v1alpha1.KindSuspensionCheck, v1alpha1.KindVersionCheck,
		v1alpha1.KindWindowCheck, v1alpha1.KindRolloutGate}
	if request != nil && request.Restore != nil {
		return append(steps, v1alpha1.KindRestore)
	} else if request != nil {
		return steps
	}
	if p.Backup != nil {
		steps = append(steps, v1alpha1.KindBackupTrigger)
	}
	steps = append(steps, v1alpha1.KindRevisionBump, v1alpha1.KindVerify)
	if slices.Contains([]v1alpha1.FailureAction{p.OnFailure, p.OnMinorFailure, p.OnMajorFailure}, v1alpha1.FailureActionRollback) {
		steps = append(steps, v1alpha1.KindRollback)
	}
	return steps
}

// WaveNamed finds a wave. It is the zero one if there is none.
func (p *Policy) WaveNamed(name string) Wave {
	if at := slices.IndexFunc(p.Rollout.Waves, func(w Wave) bool { return w.Name == name }); at >= 0 {
		return p.Rollout.Waves[at]
	}
	return Wave{}
}

// BackupTimeout bounds a backup, and each part of a restore.
func (p *Policy) BackupTimeout() time.Duration {
	if p.Backup == nil {
		return 0
	}
	return p.Backup.Timeout
}

// ReadsTarget tells whether a precheck, or spec.rehearsal.when, may answer differently from one target to the next.
func (p *Policy) ReadsTarget() bool {
	return p.Preflight.ReadsTarget || p.Rehearsal != nil && p.Rehearsal.When.Reads(expr.Target)
}
