package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CronLineStalls says why a schedule in cron syntax gets a warning.
const CronLineStalls = "a schedule in cron syntax can stall for ever if the API server's clock is a moment behind Crossplane's"

const (
	useDefaultSchedule  = `set spec.schedule to "` + pipeline.DefaultSchedule + `"`
	defaultScheduleSpec = `{"schedule":"` + pipeline.DefaultSchedule + `"}`
)

// An InputReader reads a step's input strictly.
type InputReader func(*cluster.Object) (kind string, input any, err error)

// A Pipeline is an Operation, a CronOperation or a WatchOperation that calls our steps.
type Pipeline struct {
	// Policy is the one that it runs, and Function the one that it calls.
	Policy, Function string

	object  *cluster.Object
	steps   []string
	request *v1alpha1.RequestSpec
	probed  map[string]bool
	// hasCredentials is true if VersionCheck is given the source's Secret.
	hasCredentials bool
	// needsSecret is true if Select or VersionCheck has credentials, without which Crossplane runs no step.
	needsSecret bool
	// metrics is the Secret that Select is given.
	metrics v1alpha1.SecretRef
	// notifies is true of a pipeline with Notify, and receivers is the Secret that it is given.
	notifies  bool
	receivers v1alpha1.SecretRef
	// checksCalendars is true of the one that tries to list them. It belongs to no policy.
	checksCalendars bool
	// hasOwnSteps is true if the user has added steps of another function.
	hasOwnSteps bool
	// stepsHash is from Select's input.
	stepsHash string
	faults    []Finding
}

// ReadPipeline returns nil for an object that is no Operation, or calls none of the steps of a policy.
func ReadPipeline(object *cluster.Object, read InputReader) *Pipeline {
	if object.GroupVersionKind().Group != cluster.GVK(cluster.Operation).Group {
		return nil
	}
	template := object
	if fields, ok := cluster.Field(object, "spec", "operationTemplate").(map[string]any); ok {
		template = &cluster.Object{Object: fields}
	}
	p := &Pipeline{object: object, probed: map[string]bool{}}
	op, err := cluster.As[opsv1alpha1.Operation](template)
	if err != nil {
		p.fault("its pipeline cannot be read: "+err.Error(), "mend the field that the error names")
		return p
	}
	for _, step := range op.Spec.Pipeline {
		input := &cluster.Object{}
		if step.Input != nil && utiljson.Unmarshal(step.Input.Raw, &input.Object) == nil && input.GroupVersionKind().Group == v1alpha1.Group {
			p.readStep(step, input, read)
		} else {
			p.hasOwnSteps = true
		}
	}
	if len(p.steps)+len(p.faults) == 0 || slices.Contains(p.steps, v1alpha1.KindMakeOperations) ||
		slices.Contains(p.steps, v1alpha1.KindCheckCalendars) {
		return nil
	}
	return p
}

func (p *Pipeline) readStep(step opsv1alpha1.PipelineStep, object *cluster.Object, read InputReader) {
	kind, input, err := read(object)
	if err != nil {
		p.fault(fmt.Sprintf("step %s: %s", step.Step, err), "mend the step's input")
		return
	}
	p.steps, p.Function = append(p.steps, kind), step.FunctionRef.Name
	if in, ok := input.(*v1alpha1.Select); ok {
		p.Policy, p.request, p.metrics = in.Policy, in.Request, secretOf(step, v1alpha1.CredentialsMetrics)
		p.stepsHash = in.OwnSteps
		for _, right := range in.MissingRights {
			p.probed[pipeline.ProbeName(right.TypeRef)] = true // The missing right is a finding of its own.
		}
		for _, required := range cmp.Or(step.Requirements, &opsv1alpha1.FunctionRequirements{}).RequiredResources {
			p.probed[required.RequirementName] = true
		}
	}
	if in, ok := input.(*v1alpha1.Notify); ok {
		p.Policy, p.notifies, p.receivers = in.Policy, true, secretOf(step, v1alpha1.CredentialsReceivers)
	}
	if kind == v1alpha1.KindVersionCheck {
		p.hasCredentials = secretOf(step, v1alpha1.CredentialsSource) != v1alpha1.SecretRef{}
	}
	p.needsSecret = p.needsSecret || len(step.Credentials) > 0 && (kind == v1alpha1.KindSelect || kind == v1alpha1.KindVersionCheck)
}

func secretOf(step opsv1alpha1.PipelineStep, credentials string) v1alpha1.SecretRef {
	for _, r := range cmp.Or(step.Requirements, &opsv1alpha1.FunctionRequirements{}).RequiredResources {
		if r.RequirementName == v1alpha1.SecretRequirement(credentials) && r.Namespace != nil && r.Name != nil {
			return v1alpha1.SecretRef{Namespace: *r.Namespace, Name: *r.Name}
		}
	}
	for _, c := range step.Credentials {
		if c.Name == credentials && c.SecretRef != nil {
			return v1alpha1.SecretRef{Namespace: c.SecretRef.Namespace, Name: c.SecretRef.Name}
		}
	}
	return v1alpha1.SecretRef{}
}

// Name is the object's.
func (p *Pipeline) Name() string { return p.object.GetName() }

// IsCron is true of a CronOperation.
func (p *Pipeline) IsCron() bool { return p.object.GetKind() == "CronOperation" }

// IsTick is true of a CronOperation that maintains instances.
func (p *Pipeline) IsTick() bool { return p.IsCron() && !p.notifies && !p.checksCalendars }

func (p *Pipeline) isWatch() bool { return p.object.GetKind() == "WatchOperation" }

func (p *Pipeline) schedule() string { return cluster.String(p.object, "spec", "schedule") }

func (p *Pipeline) finding(problem, cure string) Finding {
	return Finding{Object: p.object.GetKind() + " " + p.object.GetName(), Problem: problem, Cure: cure}
}

func (p *Pipeline) fault(problem, cure string) { p.faults = append(p.faults, p.finding(problem, cure)) }

// patchable is a finding that a merge patch of the spec cures.
func (p *Pipeline) patchable(problem, cure, spec string) Finding {
	if pipeline.MadeInCluster(p.object) && spec == defaultScheduleSpec {
		return p.finding(problem, "take spec.operations.schedule out of policy "+p.Policy)
	}
	return p.finding(problem, cure).runs(p.patch(`{"spec":` + spec + `}`)...)
}

func (p *Pipeline) patch(patch string) []string {
	return []string{"patch", strings.ToLower(p.object.GetKind()), p.Name(), "--type=merge", "-p", patch}
}

func (p *Pipeline) wrongSpec(problem, cure, spec string) {
	p.faults = append(p.faults, p.patchable(problem, cure, spec))
}

// outdated notes a fault that the output of init does not have.
func (p *Pipeline) outdated(problem string) {
	if p.object.GetKind() == cluster.Operation.Kind {
		p.fault(problem, "print the request again, with the flag -o yaml of hotfix, rollback or restore")
		return
	}
	p.faults = append(p.faults, p.finding(problem, regenerate).Regenerates(p.Policy))
}

// Check finds what shows without a cluster. Pol is nil where the pipeline's policy is not at hand.
func (p *Pipeline) Check(pol *policy.Policy, now time.Time) []Finding {
	c := *p
	if c.faults = slices.Clone(p.faults); len(c.faults) > 0 {
		return c.faults
	}
	if cluster.Field(c.object, "spec", "startingDeadlineSeconds") != nil {
		c.wrongSpec("after one missed startingDeadlineSeconds, Crossplane never runs it again",
			"remove spec.startingDeadlineSeconds", `{"startingDeadlineSeconds":null}`)
	}
	if pipeline.IsCronLine(c.schedule()) {
		c.faults = append(c.faults, c.patchable(CronLineStalls, useDefaultSchedule, defaultScheduleSpec).asWarning())
	}
	if c.notifies {
		c.checkNotify(pol)
		return c.faults
	}
	against := cmp.Or(pol, &policy.Policy{Zone: time.UTC})
	if step, missing := (&plan.Plan{Steps: c.steps}).Missing(append(against.Steps(c.request), v1alpha1.KindReport)); missing {
		c.outdated("the step " + step + " is missing or out of order, so nothing would be changed")
	} else if c.Policy == "" {
		c.fault("Select names no policy", "set policy in its input")
	}
	if c.request != nil {
		if _, err := against.CompileRequest(*c.request); err != nil {
			c.fault(err.Error(), "mend the request in Select's input")
		}
	}
	concurrency := cluster.String(c.object, "spec", "concurrencyPolicy")
	switch {
	case c.IsTick():
		c.checkTick(pol, now)
		if concurrency != string(opsv1alpha1.ConcurrencyPolicyForbid) {
			c.wrongSpec("its ticks can pile up or cut one another short", "set spec.concurrencyPolicy to Forbid", `{"concurrencyPolicy":"Forbid"}`)
		}
	case c.isWatch() && concurrency != "" && concurrency != string(opsv1alpha1.ConcurrencyPolicyAllow):
		c.wrongSpec("it drops the changes of other instances", "set spec.concurrencyPolicy to Allow", `{"concurrencyPolicy":"Allow"}`)
	case c.isWatch() && pol != nil:
		c.checkWatch(pol)
	}
	return c.faults
}

func (p *Pipeline) checkNotify(pol *policy.Policy) {
	switch {
	case len(p.steps) > 1:
		p.outdated("Notify shares its pipeline, so a receiver could hold up maintenance")
	case p.Policy == "":
		p.fault("Notify names no policy", "set policy in its input")
	case pol == nil:
	case pol.Spec.Notifications == nil:
		p.fault("its policy has no notifications", "delete it")
	case pol.Spec.Notifications.SecretRef != p.receivers:
		p.outdated("it does not pass the Secret of spec.notifications to Notify")
	}
}

func (p *Pipeline) checkTick(pol *policy.Policy, now time.Time) {
	gap, err := p.gap(now)
	shortest := pipeline.ShortestWindow(pol, now)
	switch {
	case err != nil:
		p.wrongSpec("spec.schedule: "+err.Error(), useDefaultSchedule, defaultScheduleSpec)
	case gap > plan.MaxGap:
		p.wrongSpec(fmt.Sprintf("ticks up to %s apart are too rare for a write to land within %s",
			schedule.FormatDuration(gap), schedule.FormatDuration(plan.ApplyTimeout)), useDefaultSchedule, defaultScheduleSpec)
	case shortest > 0 && shortest < pipeline.TicksPerRun*gap:
		p.fault(fmt.Sprintf("ticks %s apart are too rare for a window of %s: a run takes %d to reach its write",
			schedule.FormatDuration(gap), schedule.FormatDuration(shortest), pipeline.TicksPerRun), "tick more often, or lengthen the window")
	}
	if pol == nil {
		return
	}
	if p.needsSecret {
		p.faults = append(p.faults, p.finding("it passes a Secret as credentials, so a rollback in flight would stop while that Secret is missing", regenerate).Regenerates(p.Policy).asWarning())
	}
	if len(pol.OwnSteps) > 0 && p.stepsHash != pipeline.StepsHash(pol.OwnSteps) {
		p.outdated("it lacks the steps of spec.operations")
	}
	for _, t := range pol.Reads() {
		if !p.probed[pipeline.ProbeName(t)] {
			p.outdated("it was not made for a policy that reads " + t.Kind)
			break
		}
	}
	if pol.CannotRestore() == "" && !slices.Contains(p.steps, v1alpha1.KindRestore) {
		p.outdated("it lacks the step Restore, so a restore would stand still and then fail")
	}
	if !slices.Contains(pol.Steps(nil), v1alpha1.KindRollback) && !slices.Contains(p.steps, v1alpha1.KindRollback) {
		p.faults = append(p.faults, p.finding("it lacks the step Rollback, so a rollback that is in flight would fail", regenerate).Regenerates(p.Policy).asWarning())
	}
	if m := pol.Spec.Metrics; m != nil && m.Prometheus.SecretRef != nil && *m.Prometheus.SecretRef != p.metrics {
		p.outdated("it does not pass the Secret of spec.metrics.prometheus to Select")
	}
	if v := pol.Spec.Version; v != nil && v.Source.SecretRef != nil && !p.hasCredentials {
		p.outdated("it does not pass the source's Secret to VersionCheck")
	}
}

func (p *Pipeline) gap(now time.Time) (time.Duration, error) {
	return pipeline.LongestGap(p.schedule(), now)
}
