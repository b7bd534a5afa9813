// Package outside uses what functions/doc.go promises, as another module would. It is compiled, and never run.
// Add the names that a release exports; never remove or change one.
package outside

import (
	"context"
	"iter"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/functions/internal/backuptrigger"
	"github.com/function-maintenance/function-maintenance/functions/internal/notifystep"
	"github.com/function-maintenance/function-maintenance/functions/internal/reportstep"
	"github.com/function-maintenance/function-maintenance/functions/internal/restorestep"
	"github.com/function-maintenance/function-maintenance/functions/internal/revisionbump"
	"github.com/function-maintenance/function-maintenance/functions/internal/rollback"
	"github.com/function-maintenance/function-maintenance/functions/internal/rolloutgate"
	"github.com/function-maintenance/function-maintenance/functions/internal/selection"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/functions/internal/suspensioncheck"
	"github.com/function-maintenance/function-maintenance/functions/internal/verify"
	"github.com/function-maintenance/function-maintenance/functions/internal/versioncheck"
	"github.com/function-maintenance/function-maintenance/functions/internal/windowcheck"
)

type (
	object     = *unstructured.Unstructured
	objects    = iter.Seq[object]
	run[I any] = func(context.Context, *step.Call, *I) error
)

// A reader is what another module can give to Local and to a Call.
type reader interface {
	Get(t v1alpha1.TypeRef, namespace, name string) (object, error)
	List(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) (objects, error)
}

// is compiles if its argument can be assigned to a T.
func is[T any](T) {}

func function(log logging.Logger, r reader, c *step.Call) {
	var observer functions.Observer = func(kind, outcome string, took time.Duration) {}
	is[func(functions.Options) *functions.Function](functions.New)
	f := functions.New(functions.Options{Log: log, Now: time.Now, Sources: nil, Observe: observer, Metrics: nil})
	is[functions.Options](f.Options)
	is[fnv1.UnimplementedFunctionRunnerServiceServer](f.UnimplementedFunctionRunnerServiceServer)
	is[fnv1.FunctionRunnerServiceServer](f)
	is[func(object) (string, any, error)](f.Input)

	var local *functions.Local = f.Local(r)
	is[fnv1.UnimplementedFunctionRunnerServiceServer](local.UnimplementedFunctionRunnerServiceServer)
	is[fnv1.FunctionRunnerServiceServer](local)
	is[reader](local.Reader)
	local.Reader, local.Memo, local.Plan = r, c.Memo, c.Plan
}

func steps(o functions.Options) {
	selecting := selection.Step{Policies: nil, Metrics: o.Metrics}
	is[run[v1alpha1.Select]](selecting.Run)
	is[run[v1alpha1.SuspensionCheck]](suspensioncheck.Run)
	is[run[v1alpha1.VersionCheck]](versioncheck.Step{Sources: o.Sources}.Run)
	is[run[v1alpha1.WindowCheck]](windowcheck.Run)
	is[run[v1alpha1.RolloutGate]](rolloutgate.Run)
	is[run[v1alpha1.BackupTrigger]](backuptrigger.Run)
	is[run[v1alpha1.RevisionBump]](revisionbump.Run)
	is[run[v1alpha1.Verify]](verify.Run)
	is[run[v1alpha1.Rollback]](rollback.Run)
	is[run[v1alpha1.Restore]](restorestep.Run)
	is[run[v1alpha1.Report]](reportstep.Step{Metrics: o.Metrics}.Run)
	is[run[v1alpha1.Notify]](notifystep.Step{Policies: selecting.Policies, Metrics: o.Metrics}.Run)
}

func call(c *step.Call, r reader) {
	is[func(*fnv1.RunFunctionRequest, time.Time) *step.Call](step.NewCall)
	is[time.Time](c.Now)
	is[*fnv1.RunFunctionResponse](c.Response)
	c.Plan, c.Policy, c.Direct, c.Memo = nil, nil, r, nil
	_ = c.Task()
	is[reader](c)
	is[func() *fnv1.Requirements](c.Requirements)
	is[func(string) map[string][]byte](c.Credentials)
	is[func(string) (objects, bool)](c.Given)
	is[func(string, v1alpha1.TypeRef, string) (object, error)](c.Fresh)
	is[func(...object) error](c.Desire)
	is[func(objects) object](step.First)
}

func pipelineContext(c *step.Call) {
	const _, _ string = step.KeyPlan, step.KeyHolds
	is[*step.Envelope](&step.Envelope{Steps: []string{"Select"}, Busy: true, Data: "data"})
	is[*step.Envelope](step.Wrap(c.Plan, "data"))
	is[func(*structpb.Struct) *step.Envelope](step.EnvelopeOf)
	is[func() *step.Envelope](c.Envelope)
	is[func(*step.Envelope)](c.Pass)
	is[func()](c.DropPlan)
	holds, err := c.ForeignHolds()
	is[int](len(holds))
	is[error](err)
}

func plan(c *step.Call) {
	is[time.Time](c.Plan.Now)
	is[bool](c.Plan.Mode == "Tick")
	is[string](c.Plan.Policy.Name)
	is[v1alpha1.PolicySpec](c.Plan.Policy.Spec)
	for _, item := range c.Plan.Items {
		is[string](item.Namespace)
		is[string](item.Name)
		is[v1alpha1.Movement](item.Status.Version)
		is[v1alpha1.Movement](item.Status.Revision)
		is[*v1alpha1.Run](item.Status.Run)
		is[func(v1alpha1.Gate, v1alpha1.Reason, string)](item.Hold)
		is[func(v1alpha1.Gate, v1alpha1.Reason, string)](item.Wait)
	}
}
