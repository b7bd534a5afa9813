package demoservice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const serverResource = "server"

// composer is the composition function.
type composer struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

// RunFunction composes an instance's server, and reports what that server runs.
func (*composer) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, 0) // No polling: a fleet at rest costs nothing.
	if err := compose(req, rsp); err != nil {
		response.Fatal(rsp, fmt.Errorf("cannot compose the server: %w", err))
	}
	return rsp, nil
}

func compose(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	var (
		xr       instanceState
		observed server
		want     serverSpec
	)
	if err := errors.Join(
		decode(req.GetObserved().GetComposite().GetResource(), &xr),
		decode(req.GetObserved().GetResources()[serverResource].GetResource(), &observed),
		decode(req.GetInput(), &want.Release),
	); err != nil {
		return err
	}
	want.Version, want.Instance = cmp.Or(xr.Spec.Applied, xr.Spec.Version), instanceName{xr.Namespace, xr.Name}
	if claim := xr.Spec.ClaimRef; claim != nil {
		want.Instance = instanceName{claim.Namespace, claim.Name}
	}
	replicas, restoredFrom := xr.Spec.Replicas, xr.Spec.RestoreFrom
	if xr.Spec.Real {
		want.Engine, want.Stopped = Kind(xr.Kind).Engine(), xr.Spec.Replicas == 0
		want.RestoreFrom, want.PgUpgrade = xr.Spec.RestoreFrom, xr.Spec.PgUpgrade
		replicas, restoredFrom = observed.Status.Replicas, observed.Status.RestoredFrom
		passOnHealth(rsp, observed)
	}
	gvk := serverGVK
	if xr.Namespace == "" {
		gvk = clusterServerGVK
	}

	// Comparing specs makes the instance unready in the very reconcile that first sees a change.
	ready := fnv1.Ready_READY_TRUE
	if observed.Spec != want || !holds(observed.Status.Conditions, conditionReady, observed.Generation) {
		ready = fnv1.Ready_READY_FALSE
		rsp.Meta.Ttl = durationpb.New(10 * time.Second)
	}

	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&want)
	if err != nil {
		return err
	}
	reported := map[string]any{"instanceNamespace": cmp.Or(want.Instance.Namespace, metav1.NamespaceDefault), "replicas": replicas}
	if restoredFrom != "" {
		reported["restoredFrom"] = restoredFrom
	}
	if observed.Status.Version != "" {
		reported["version"] = observed.Status.Version
	}
	composed, composedErr := structpb.NewStruct(map[string]any{"apiVersion": gvk.GroupVersion().String(), "kind": gvk.Kind, "spec": spec})
	composite, compositeErr := structpb.NewStruct(map[string]any{"status": reported})
	rsp.Desired = &fnv1.State{
		Composite: &fnv1.Resource{Resource: composite},
		Resources: map[string]*fnv1.Resource{serverResource: {Resource: composed, Ready: ready}},
	}
	return errors.Join(composedErr, compositeErr)
}

// passOnHealth copies the server's Ready condition to the instance, under another name.
// Crossplane writes the instance's Ready itself, and says there only which resources are not ready.
func passOnHealth(rsp *fnv1.RunFunctionResponse, s server) {
	switch ready := meta.FindStatusCondition(s.Status.Conditions, conditionReady); {
	case ready == nil:
		response.ConditionFalse(rsp, conditionServerReady, "Creating").TargetCompositeAndClaim()
	case ready.Status == metav1.ConditionTrue:
		response.ConditionTrue(rsp, conditionServerReady, ready.Reason).TargetCompositeAndClaim()
	default:
		response.ConditionFalse(rsp, conditionServerReady, ready.Reason).WithMessage(ready.Message).TargetCompositeAndClaim()
	}
}

func decode(from *structpb.Struct, into any) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(from.AsMap(), into)
}
