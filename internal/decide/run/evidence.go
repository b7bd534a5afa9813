package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/observe"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// smokeTestTTL is how long a finished Job stays, unless its template says.
const smokeTestTTL = int64(24 * 60 * 60)

// composed names the first composed resource that is not healthy. Says is the message of its condition.
func (v verifier) composed() (problem, says string, err error) {
	kinds := v.Policy.Verify.Composed
	if len(kinds) == 0 {
		return "", "", nil
	}
	composite, err := v.composite()
	if composite == nil {
		return "the composite is missing", "", err
	}
	refs, _ := cluster.Machinery(composite, "resourceRefs").([]any)
	for _, entry := range refs {
		fields, _ := entry.(map[string]any)
		ref := &cluster.Object{Object: fields}
		// The kind that is read is the policy's; the composite only names the object.
		at := slices.IndexFunc(kinds, func(k v1alpha1.ComposedKind) bool { return cluster.SameKind(k.TypeRef, cluster.TypeOf(ref)) })
		if at < 0 {
			continue
		}
		name := cluster.String(ref, "name")
		resource, getErr := v.Reader.Get(kinds[at].TypeRef, cmp.Or(composite.GetNamespace(), cluster.String(ref, "namespace")), name)
		err = cmp.Or(err, getErr)
		if fault, message := resourceFault(resource, kinds[at].Conditions); fault != "" && problem == "" {
			problem, says = fmt.Sprintf("composed %s %s: %s", kinds[at].Kind, text.Quote(name), fault), text.Redact(message)
		}
	}
	return problem, says, err
}

func (v verifier) composite() (*cluster.Object, error) {
	if kind := v.Plan.Fleet.Status.Composite; kind != nil {
		return v.Reader.Get(kind.TypeRef, "", v.item.Facts.Composite)
	}
	return v.Instance(v.item)
}

func resourceFault(resource *cluster.Object, required []string) (fault, message string) {
	if resource == nil {
		return "it does not exist", ""
	}
	wanted := required
	if len(wanted) == 0 {
		wanted = []string{"Ready", "Synced"}
	}
	for _, name := range wanted {
		switch c, ok := cluster.ConditionOf(resource, name); {
		case !ok && len(required) > 0:
			return "the condition " + name + " is missing", ""
		case ok && !c.True():
			return c.String(), c.Message
		case ok && c.ObservedGeneration != 0 && c.ObservedGeneration < resource.GetGeneration():
			return name + " is from before the last change of its spec", ""
		}
	}
	return "", ""
}

// smokeTest runs the policy's Job once in each verification.
func (v verifier) smokeTest() (state task.State, problem string, err error) {
	test := v.Policy.Verify.SmokeTest
	if test == nil || v.run.SmokeTested || v.Policy.Observe {
		return task.Succeeded, "", nil
	}
	instance, err := v.Instance(v.item)
	if instance == nil {
		return task.Running, "the instance is missing", err
	}
	vars := v.Vars(instance).With(expr.Target, observe.TargetVar(v.item, plan.Expected(v.run)))
	// A fault of the template is a problem like any other: it fails the run at its deadline.
	cannot := func(fault error) (task.State, string, error) {
		return task.Running, "the smoke test: " + fault.Error(), nil
	}
	namespace, err := task.Namespace(test.Namespace, vars, v.Policy.RecordNamespaceOf(v.item.Namespace))
	if err != nil {
		return cannot(err)
	}
	name := names.Task("smoke", v.item.Name, v.run.ID, string(v.run.Phase))
	label := "the smoke test, Job " + names.Key(namespace, name) + ","
	job, err := v.Reader.Get(cluster.Job, namespace, name)
	if err != nil {
		return task.Running, "", err
	}
	if job == nil {
		if err := v.startJob(vars, namespace, name); err != nil {
			return cannot(err)
		}
		return task.Running, label + " has not finished", nil
	}
	if failed, _ := cluster.ConditionOf(job, "Failed"); failed.True() {
		return task.Failed, label + " failed (" + text.Clip(failed.Reason, 64) + ")", nil
	}
	if complete, _ := cluster.ConditionOf(job, "Complete"); !complete.True() {
		return task.Running, label + " has not finished", nil
	}
	v.run.SmokeTested = true
	return task.Succeeded, "", nil
}

func (v verifier) startJob(vars expr.Vars, namespace, name string) error {
	if err := v.Rejection(cluster.Job, namespace, name); err != nil {
		return err
	}
	spec, err := v.Policy.Verify.SmokeTest.Spec.Render(vars)
	if err != nil {
		return err
	}
	job, err := v.New(v.item, cluster.Job, namespace, name, spec)
	if err != nil {
		return err
	}
	if cluster.Field(job, "spec", "ttlSecondsAfterFinished") == nil {
		cluster.Set(job, smokeTestTTL, "spec", "ttlSecondsAfterFinished")
	}
	if cluster.Field(job, "spec", "template", "spec", "restartPolicy") == nil {
		cluster.Set(job, "Never", "spec", "template", "spec", "restartPolicy")
	}
	v.item.Send(job, v.Plan.Now)
	return nil
}
