package functions_test

import (
	"context"
	"slices"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/functions/holds"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
)

// tickets is another module's function, which uses only the public names. It holds the instance that its input names.
type tickets struct {
	*functions.Function
	read *holds.Plan
}

func (t *tickets) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (_ *fnv1.RunFunctionResponse, err error) {
	name := req.GetInput().GetFields()["lacksTicket"].GetStringValue()
	if name == "" {
		return t.Function.RunFunction(ctx, req)
	}
	t.read, err = holds.Read(req)
	if err != nil {
		return nil, err
	}
	var found []holds.Hold
	for _, instance := range t.read.Instances {
		if target := instance.Status.Version.Target; instance.Name == name && target != "" {
			found = append(found, holds.Hold{Instance: instance.Key(), Reason: "ChangeTicket", Message: "no ticket for " + target})
		}
	}
	rsp := response.To(req, 0)
	return rsp, holds.Add(rsp, found...)
}

var _ = Describe("Another function's steps", func() {
	It("read the instances, and each adds its holds", func() {
		w := newWorld()
		other := &tickets{Function: functions.New(functions.Options{Now: w.Store.Now})}
		w.Function = other
		spec := w.tickSpec()
		for _, name := range []string{"cart", "shop", "absent"} {
			input := &runtime.RawExtension{Raw: []byte(`{"lacksTicket": "` + name + `"}`)}
			at := slices.Index(pipeline.Kinds, v1alpha1.KindRolloutGate)
			spec.Pipeline = slices.Insert(spec.Pipeline, at, opsv1alpha1.PipelineStep{Step: name, Input: input})
		}
		for _, name := range []string{"cart", "free", "shop"} {
			w.add(name)
		}
		w.tickWith(spec, 4)
		Expect(other.read).To(HaveField("Instances", ContainElement(And(HaveField("Key()", "free/free"), HaveField("Status.Run", Not(BeNil()))))))
		Expect(other.read).To(And(HaveField("Mode", "Tick"), HaveField("Now", BeTemporally(">", monday)),
			HaveField("Policy", holds.Policy{Name: "redis", Spec: w.policy().Spec})))

		w.tickWith(spec, 10)
		Expect(w.status("free")).To(beUpToDateOn("7.2.10"))
		for _, name := range []string{"cart", "shop"} {
			Expect(w.status(name)).To(And(wait("ChangeTicket"), say("no ticket for 7.2.10"), HaveField("History", BeEmpty())))
		}
	})

	It("are told of their mistakes", func() {
		Expect(holds.Read(&fnv1.RunFunctionRequest{})).Error().To(MatchError(ContainSubstring("between Select and RolloutGate")))
		Expect(holds.Add(&fnv1.RunFunctionResponse{}, holds.Hold{Reason: "ChangeTicket"})).To(MatchError(ContainSubstring("names no instance")))
	})
})
