// Package audit finds faults in how maintenance is set up. Each comes with its cure.
package audit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/schedule"
)

// A Finding is one fault.
type Finding struct {
	Object  string `json:"object"`
	Problem string `json:"problem"`
	Cure    string `json:"cure"`
}

const regenerate = "apply the output of kubectl maintenance init -f POLICY"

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
	// notifies is true of a pipeline with Notify, and receivers is the Secret that it is given.
	notifies  bool
	receivers v1alpha1.SecretRef
	faults    []Finding
}

// ReadPipeline returns nil for an object that is no Operation, or calls none of our steps.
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
		p.fault("its pipeline cannot be read: "+err.Error(), regenerate)
		return p
	}
	for _, step := range op.Spec.Pipeline {
		input := &cluster.Object{}
		if step.Input != nil && utiljson.Unmarshal(step.Input.Raw, &input.Object) == nil && input.GroupVersionKind().Group == v1alpha1.Group {
			p.readStep(step, input, read)
		}
	}
	if len(p.steps)+len(p.faults) == 0 {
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
		p.Policy, p.request = in.Policy, in.Request
		for _, required := range cmp.Or(step.Requirements, &opsv1alpha1.FunctionRequirements{}).RequiredResources {
			p.probed[required.RequirementName] = true
		}
	}
	if in, ok := input.(*v1alpha1.Notify); ok {
		p.Policy, p.notifies = in.Policy, true
		for _, c := range step.Credentials {
			if c.Name == v1alpha1.CredentialsReceivers && c.SecretRef != nil {
				p.receivers = v1alpha1.SecretRef{Namespace: c.SecretRef.Namespace, Name: c.SecretRef.Name}
			}
		}
	}
	if kind == v1alpha1.KindVersionCheck {
		p.hasCredentials = slices.ContainsFunc(step.Credentials, func(c opsv1alpha1.FunctionCredentials) bool { return c.Name == v1alpha1.CredentialsSource })
	}
}

// Name is the object's.
func (p *Pipeline) Name() string { return p.object.GetName() }

// IsCron is true of a CronOperation.
func (p *Pipeline) IsCron() bool { return p.object.GetKind() == "CronOperation" }

// IsTick is true of a CronOperation that maintains instances.
func (p *Pipeline) IsTick() bool { return p.IsCron() && !p.notifies }

func (p *Pipeline) finding(problem, cure string) Finding {
	return Finding{Object: p.object.GetKind() + " " + p.object.GetName(), Problem: problem, Cure: cure}
}

func (p *Pipeline) fault(problem, cure string) { p.faults = append(p.faults, p.finding(problem, cure)) }

// Check finds what shows without a cluster. Pol is nil where the pipeline's policy is not at hand.
func (p *Pipeline) Check(pol *policy.Policy, now time.Time) []Finding {
	c := *p
	if c.faults = slices.Clone(p.faults); len(c.faults) > 0 {
		return c.faults
	}
	if cluster.Field(c.object, "spec", "startingDeadlineSeconds") != nil {
		c.fault("after one missed startingDeadlineSeconds, Crossplane never runs it again", "remove spec.startingDeadlineSeconds")
	}
	if c.notifies {
		c.checkNotify(pol)
		return c.faults
	}
	against := cmp.Or(pol, &policy.Policy{Zone: time.UTC})
	if step, missing := (&plan.Plan{Steps: c.steps}).Missing(append(against.Steps(c.request), v1alpha1.KindReport)); missing {
		c.fault("the step "+step+" is missing or out of order, so nothing would be changed", regenerate)
	} else if c.Policy == "" {
		c.fault("Select names no policy", "set policy in its input")
	}
	if c.request != nil {
		if _, err := policy.CompileRequest(*c.request, against.Zone); err != nil {
			c.fault(err.Error(), "mend the request in Select's input")
		}
	}
	concurrency := cluster.String(c.object, "spec", "concurrencyPolicy")
	switch {
	case c.IsTick():
		c.checkTick(pol, now)
		if concurrency != string(opsv1alpha1.ConcurrencyPolicyForbid) {
			c.fault("its ticks can pile up or cut one another short", "set spec.concurrencyPolicy to Forbid")
		}
	case c.object.GetKind() == "WatchOperation" && concurrency != "" && concurrency != string(opsv1alpha1.ConcurrencyPolicyAllow):
		c.fault("it drops the changes of other instances", "set spec.concurrencyPolicy to Allow")
	case c.object.GetKind() == "WatchOperation" && pol != nil && cluster.String(c.object, "spec", "watch", "kind") == pol.Spec.Instances.Kind:
		watched, _, _ := unstructured.NestedStringMap(c.object.Object, "spec", "watch", "matchLabels")
		for key, value := range pol.MatchLabels() {
			if label, narrowed := watched[key]; narrowed && label != value {
				c.fault("it watches other instances than its policy selects", regenerate)
				break
			}
		}
	}
	return c.faults
}

func (p *Pipeline) checkNotify(pol *policy.Policy) {
	switch {
	case len(p.steps) > 1:
		p.fault("Notify shares its pipeline, so a receiver could hold up maintenance", regenerate)
	case p.Policy == "":
		p.fault("Notify names no policy", "set policy in its input")
	case pol == nil:
	case pol.Spec.Notifications == nil:
		p.fault("its policy has no notifications", "delete it")
	case pol.Spec.Notifications.SecretRef != p.receivers:
		p.fault("it does not pass the Secret of spec.notifications to Notify", regenerate)
	}
}

// ticksPerRun is from the tick that grants a slot to the one that writes, with a backup in between.
const ticksPerRun = 5

func (p *Pipeline) checkTick(pol *policy.Policy, now time.Time) {
	gap, err := p.gap(now)
	shortest := shortestWindow(pol, now)
	switch often := `set spec.schedule to "` + pipeline.DefaultSchedule + `"`; {
	case err != nil:
		p.fault("spec.schedule: "+err.Error(), often)
	case gap > pipeline.MaxGap:
		p.fault(fmt.Sprintf("ticks up to %s apart are too rare for a write to land within %s", schedule.FormatDuration(gap), schedule.FormatDuration(plan.ApplyTimeout)), often)
	case shortest > 0 && shortest < ticksPerRun*gap:
		p.fault(fmt.Sprintf("ticks %s apart are too rare for a window of %s: a run takes %d to reach its write",
			schedule.FormatDuration(gap), schedule.FormatDuration(shortest), ticksPerRun), "tick more often, or lengthen the window")
	}
	if pol == nil {
		return
	}
	for _, t := range pipeline.Reads(pol) {
		if !p.probed[pipeline.ProbeName(t)] {
			p.fault("it was not made for a policy that reads "+t.Kind, regenerate)
			break
		}
	}
	if v := pol.Spec.Version; v != nil && v.Source.SecretRef != nil && !p.hasCredentials {
		p.fault("it does not pass the source's Secret to VersionCheck", regenerate)
	}
}

func (p *Pipeline) gap(now time.Time) (time.Duration, error) {
	return pipeline.LongestGap(cluster.String(p.object, "spec", "schedule"), now)
}

// shortestWindow looks at the policy's next openings. It is 0 where there is no end to them.
func shortestWindow(pol *policy.Policy, now time.Time) (shortest time.Duration) {
	if pol == nil || pol.Calendar.Always {
		return 0
	}
	calendar := schedule.Calendar{Windows: pol.Calendar.Windows}
	for range 64 {
		start, ok := calendar.NextAfterCurrent(now)
		end, _ := calendar.Open(start)
		if !ok || !end.After(start) {
			break
		}
		shortest, now = min(cmp.Or(shortest, end.Sub(start)), end.Sub(start)), end.Add(-time.Second)
	}
	return shortest
}
