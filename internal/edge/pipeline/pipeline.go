// Package pipeline builds the Operations that run a policy, and the rights that they need.
package pipeline

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Defaults of Options.
const (
	DefaultFunction = "function-maintenance"
	// Under a cron line, a fraction of a second of clock skew can stall a CronOperation for ever.
	DefaultSchedule = "@every 1m"
)

// LabelCronOperation is how Crossplane ties an Operation to its CronOperation.
const LabelCronOperation = "ops.crossplane.io/cronoperation"

const (
	// Crossplane waits twice as long after each failure, so a few attempts fit between two ticks.
	retryLimit = int64(4)
	// A one-off Operation has no next tick to fall back on, and may lose races for the fleet.
	oneOffRetryLimit = int64(6)
)

// Options are what a policy does not say about its Operations.
type Options struct {
	// Function is the name under which the package is installed.
	Function string
	// Schedule is the tick's, in cron syntax.
	Schedule string
	// WatchLabels choose the instances that are watched: none if it is nil, and all if it is empty. The tick covers the others.
	WatchLabels map[string]string
	// OwnSteps go into the tick and the watches, before RolloutGate.
	OwnSteps []opsv1alpha1.PipelineStep
	// MissingRights are for the tick's Select.
	MissingRights []v1alpha1.Right
	// Sparing keeps the tick from lists that grow with the number of policies. Select then reads the Operations from Crossplane's cache.
	Sparing bool
}

func (o Options) lacks(t v1alpha1.TypeRef) bool {
	return slices.ContainsFunc(o.MissingRights, func(right v1alpha1.Right) bool { return cluster.SameKind(right.TypeRef, t) })
}

// wants is false of the watch on the instances unless it was asked for, because it costs Crossplane memory for each of them.
// Settings need it, so that a tenant's edit is answered at once.
func (o Options) wants(pol *policy.Policy, watch *opsv1alpha1.WatchOperation) bool {
	return (o.WatchLabels != nil || len(pol.Settings) > 0 || watch.Name != names.Operation(pol.Name, "instances")) &&
		!o.lacks(v1alpha1.TypeRef{APIVersion: watch.Spec.Watch.APIVersion, Kind: watch.Spec.Watch.Kind})
}

// Kinds are the steps of a tick and of a watch, in order.
var Kinds = []string{
	v1alpha1.KindSelect, v1alpha1.KindSuspensionCheck, v1alpha1.KindVersionCheck, v1alpha1.KindWindowCheck, v1alpha1.KindRolloutGate,
	v1alpha1.KindBackupTrigger, v1alpha1.KindRevisionBump, v1alpha1.KindVerify, v1alpha1.KindRollback, v1alpha1.KindRestore, v1alpha1.KindReport,
}

// TickName is the name of a policy's CronOperation.
func TickName(policy string) string { return names.Operation(policy, "tick") }

// RequestName is the name of the Operation that stores a request.
func RequestName(policy string, request v1alpha1.RequestSpec) string {
	if request.Cancel {
		return names.Operation(policy, "cancel-"+request.Name)
	}
	return names.Operation(policy, "request-"+request.Name)
}

func objectMeta(policy, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.LabelPolicy: policy}}
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: cluster.Operation.APIVersion, Kind: kind}
}

// Tick is the CronOperation that maintains a policy's instances.
func Tick(pol *policy.Policy, o Options) *opsv1alpha1.CronOperation {
	spec := build(pol.Name, o, Kinds, nil)
	withSource(&spec, pol.Spec)
	if m := pol.Spec.Metrics; m != nil && m.Prometheus.SecretRef != nil {
		requireSecret(&spec, v1alpha1.KindSelect, v1alpha1.CredentialsMetrics, *m.Prometheus.SecretRef)
	}
	stepOf(&spec, v1alpha1.KindSelect).Input = encoded(struct {
		metav1.TypeMeta
		Policy        string           `json:"policy"`
		OwnSteps      string           `json:"ownSteps,omitempty"`
		MissingRights []v1alpha1.Right `json:"missingRights,omitempty"`
	}{inputType(v1alpha1.KindSelect), pol.Name, StepsHash(o.OwnSteps), o.MissingRights})
	// A probe that fails would end the tick before it can say which right is missing.
	kinds := slices.DeleteFunc(pol.Reads(), o.lacks)
	if o.Sparing {
		// A list would read every policy, because they have no namespace. MakeOperations has shown that Crossplane may list them.
		require(&spec, v1alpha1.KindSelect, named(ProbeName(cluster.Policy), cluster.Policy, probeTarget))
		require(&spec, v1alpha1.KindSelect, probes(slices.DeleteFunc(kinds, func(t v1alpha1.TypeRef) bool { return t == cluster.Policy }))...)
	} else {
		require(&spec, v1alpha1.KindSelect, append(probes(kinds), ownOperations(pol.Name), calendarChecks())...)
	}
	return cronOperation(pol.Name, TickName(pol.Name), o, spec)
}

// Notify is the CronOperation that sends a policy's news. It is for a policy with notifications.
func Notify(pol *policy.Policy, o Options) *opsv1alpha1.CronOperation {
	spec := build(pol.Name, o, []string{v1alpha1.KindNotify}, nil)
	require(&spec, v1alpha1.KindNotify, named(v1alpha1.RequirementOutbox, cluster.Outbox, pol.Name))
	require(&spec, v1alpha1.KindNotify, probes([]v1alpha1.TypeRef{cluster.Record, pol.Spec.Instances.TypeRef})...)
	withSecret(&spec, v1alpha1.KindNotify, v1alpha1.CredentialsReceivers, pol.Spec.Notifications.SecretRef)
	// A failed attempt may have sent its messages, so it is not retried. The next Operation comes soon enough.
	spec.RetryLimit = new(int64(1))
	return cronOperation(pol.Name, names.Operation(pol.Name, "notify"), o, spec)
}

// cronOperation has no startingDeadlineSeconds, because Crossplane never runs a CronOperation again once it has missed that.
func cronOperation(policy, name string, o Options, spec opsv1alpha1.OperationSpec) *opsv1alpha1.CronOperation {
	return &opsv1alpha1.CronOperation{TypeMeta: typeMeta("CronOperation"), ObjectMeta: objectMeta(policy, name), Spec: opsv1alpha1.CronOperationSpec{
		Schedule:               cmp.Or(o.Schedule, DefaultSchedule),
		ConcurrencyPolicy:      new(opsv1alpha1.ConcurrencyPolicyForbid),
		SuccessfulHistoryLimit: new(int32(1)),
		FailedHistoryLimit:     new(int32(1)),
		OperationTemplate:      opsv1alpha1.OperationTemplate{Spec: spec},
	}}
}

// Watches are a policy's WatchOperations: on its instances, its records in flight, and the objects that runs create.
func Watches(pol *policy.Policy, o Options) []*opsv1alpha1.WatchOperation {
	watch := func(role string, t v1alpha1.TypeRef, matchLabels map[string]string) *opsv1alpha1.WatchOperation {
		return &opsv1alpha1.WatchOperation{TypeMeta: typeMeta("WatchOperation"), ObjectMeta: objectMeta(pol.Name, names.Operation(pol.Name, role)), Spec: opsv1alpha1.WatchOperationSpec{
			Watch: opsv1alpha1.WatchSpec{APIVersion: t.APIVersion, Kind: t.Kind, MatchLabels: matchLabels},
			// Forbid would drop events, and Replace would end other instances' Operations.
			ConcurrencyPolicy:      new(opsv1alpha1.ConcurrencyPolicyAllow),
			SuccessfulHistoryLimit: new(int32(1)),
			FailedHistoryLimit:     new(int32(3)),
			OperationTemplate:      opsv1alpha1.OperationTemplate{Spec: build(pol.Name, o, Kinds, nil)},
		}}
	}
	ours := map[string]string{v1alpha1.LabelPolicy: pol.Name}
	watches := []*opsv1alpha1.WatchOperation{
		watch("instances", pol.Spec.Instances.TypeRef, labels.Merge(o.WatchLabels, pol.MatchLabels())),
		watch("records", cluster.Record, labels.Merge(ours, labels.Set{v1alpha1.LabelInFlight: "true"})),
	}
	for _, created := range pol.Creates() {
		if created.Role != "" {
			watches = append(watches, watch(created.Role, created.Type, ours))
		}
	}
	return watches
}

// OneOff is the Operation that stores a request.
func OneOff(pol *policy.Policy, o Options, request v1alpha1.RequestSpec) *opsv1alpha1.Operation {
	name, request := pol.Name, policy.Marked(request)
	spec := build(name, o, append(pol.Steps(&request), v1alpha1.KindReport), &request)
	spec.RetryLimit = new(oneOffRetryLimit)
	require(&spec, v1alpha1.KindSelect, probes([]v1alpha1.TypeRef{pol.Spec.Instances.TypeRef})...)
	withSource(&spec, pol.Spec)
	if t, ok := pol.RestoreType(); ok && request.Restore != nil {
		require(&spec, v1alpha1.KindRestore, probes([]v1alpha1.TypeRef{t})...)
		if t == policy.K8upRestore {
			require(&spec, v1alpha1.KindRestore, named(v1alpha1.RequirementRestoreCRD, cluster.CRD, backup.K8upRestoreCRD))
		}
	}
	return &opsv1alpha1.Operation{TypeMeta: typeMeta("Operation"), ObjectMeta: objectMeta(name, RequestName(name, request)), Spec: spec}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func stepName(kind string) string { return strings.ToLower(wordStart.ReplaceAllString(kind, "-$0")) }

func build(policy string, o Options, kinds []string, request *v1alpha1.RequestSpec) opsv1alpha1.OperationSpec {
	spec := opsv1alpha1.OperationSpec{Mode: opsv1alpha1.OperationModePipeline, RetryLimit: new(retryLimit)}
	for _, kind := range kinds {
		input := struct {
			metav1.TypeMeta
			Policy  string                `json:"policy,omitempty"`
			Request *v1alpha1.RequestSpec `json:"request,omitempty"`
		}{TypeMeta: inputType(kind)}
		if kind == kinds[0] {
			input.Policy, input.Request = policy, request
		}
		if kind == v1alpha1.KindRolloutGate && request == nil {
			spec.Pipeline = append(spec.Pipeline, o.OwnSteps...)
		}
		spec.Pipeline = append(spec.Pipeline, opsv1alpha1.PipelineStep{
			Step: stepName(kind), FunctionRef: opsv1alpha1.FunctionReference{Name: cmp.Or(o.Function, DefaultFunction)}, Input: encoded(input),
		})
	}
	// What a step requires up front is read from the API server, not from a cache.
	require(&spec, kinds[0], named(v1alpha1.RequirementPolicy, cluster.Policy, policy), named(v1alpha1.RequirementFleet, cluster.Fleet, policy))
	return spec
}

func inputType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: kind}
}

func encoded(input any) *runtime.RawExtension {
	raw, _ := json.Marshal(input) //nolint:errchkjson // API types always encode.
	return &runtime.RawExtension{Raw: raw}
}

func named(requirement string, t v1alpha1.TypeRef, name string) opsv1alpha1.RequiredResourceSelector {
	return opsv1alpha1.RequiredResourceSelector{RequirementName: requirement, APIVersion: t.APIVersion, Kind: t.Kind, Name: &name}
}

func stepOf(spec *opsv1alpha1.OperationSpec, kind string) *opsv1alpha1.PipelineStep {
	return &spec.Pipeline[slices.IndexFunc(spec.Pipeline, func(s opsv1alpha1.PipelineStep) bool { return s.Step == stepName(kind) })]
}

func require(spec *opsv1alpha1.OperationSpec, kind string, selectors ...opsv1alpha1.RequiredResourceSelector) {
	step := stepOf(spec, kind)
	step.Requirements = cmp.Or(step.Requirements, &opsv1alpha1.FunctionRequirements{})
	step.Requirements.RequiredResources = append(step.Requirements.RequiredResources, selectors...)
}

func ownOperations(policy string) opsv1alpha1.RequiredResourceSelector {
	return opsv1alpha1.RequiredResourceSelector{
		RequirementName: v1alpha1.RequirementOperations, APIVersion: cluster.Operation.APIVersion, Kind: cluster.Operation.Kind,
		MatchLabels: map[string]string{LabelCronOperation: TickName(policy)},
	}
}

// CalendarCheck is the CronOperation of operations/chart/install/calendars.yaml.
const CalendarCheck = DefaultFunction + ".calendars"

// CalendarCheckLabels are those of its Operations.
func CalendarCheckLabels() map[string]string {
	return map[string]string{LabelCronOperation: CalendarCheck}
}

func calendarChecks() opsv1alpha1.RequiredResourceSelector {
	return opsv1alpha1.RequiredResourceSelector{RequirementName: v1alpha1.RequirementCalendarChecks,
		APIVersion: cluster.Operation.APIVersion, Kind: cluster.Operation.Kind, MatchLabels: CalendarCheckLabels()}
}

// probeTarget is a name that nothing has.
const probeTarget = "maintenance-probe"

// probes are requirements that match no object, one for each kind. If Crossplane may not list a kind,
// its probe fails at once and names the verb. The function's own requirement would hang instead.
func probes(kinds []v1alpha1.TypeRef) []opsv1alpha1.RequiredResourceSelector {
	selectors := make([]opsv1alpha1.RequiredResourceSelector, len(kinds))
	for i, t := range kinds {
		selectors[i] = opsv1alpha1.RequiredResourceSelector{
			RequirementName: ProbeName(t), APIVersion: t.APIVersion, Kind: t.Kind,
			// The namespace spares the API server from reading every object to find no match.
			Namespace: new(probeTarget), MatchLabels: map[string]string{v1alpha1.Group + "/probe": "none"},
		}
	}
	return selectors
}

// ProbeName is the name of the requirement that probes a kind.
func ProbeName(t v1alpha1.TypeRef) string {
	return "may-list-" + strings.ToLower(cluster.GVK(t).GroupKind().String())
}

func withSource(spec *opsv1alpha1.OperationSpec, p v1alpha1.PolicySpec) {
	if p.Version != nil && p.Version.Source.SecretRef != nil {
		requireSecret(spec, v1alpha1.KindVersionCheck, v1alpha1.CredentialsSource, *p.Version.Source.SecretRef)
	}
}

// requireSecret passes a Secret that may be missing. As credentials it would then fail the whole Operation, and stop a rollback in flight.
// Crossplane reads it as it reads credentials: by name, from the API server, and for this step alone.
func requireSecret(spec *opsv1alpha1.OperationSpec, kind, name string, ref v1alpha1.SecretRef) {
	selector := named(v1alpha1.SecretRequirement(name), cluster.Secret, ref.Name)
	selector.Namespace = &ref.Namespace
	require(spec, kind, selector)
}

func withSecret(spec *opsv1alpha1.OperationSpec, kind, name string, ref v1alpha1.SecretRef) {
	stepOf(spec, kind).Credentials = []opsv1alpha1.FunctionCredentials{{
		Name: name, Source: opsv1alpha1.FunctionCredentialsSourceSecret,
		SecretRef: &xpv2.SecretReference{Namespace: ref.Namespace, Name: ref.Name},
	}}
}

// SelectOnly is a tick that reads the instances and stops there, so it asks no version source.
func SelectOnly(pol *policy.Policy) opsv1alpha1.OperationSpec {
	spec := Tick(pol, Options{}).Spec.OperationTemplate.Spec
	WithoutProbes(&spec)
	spec.Pipeline = spec.Pipeline[:1]
	return spec
}

// WithoutProbes drops what only Crossplane needs, so that a preview reads no more than it must.
func WithoutProbes(spec *opsv1alpha1.OperationSpec) {
	metrics := v1alpha1.SecretRequirement(v1alpha1.CredentialsMetrics) // A preview sends no query.
	for _, step := range spec.Pipeline {
		if r := step.Requirements; r != nil {
			r.RequiredResources = slices.DeleteFunc(r.RequiredResources, func(s opsv1alpha1.RequiredResourceSelector) bool {
				return s.Name == nil || s.RequirementName == metrics
			})
		}
	}
}
