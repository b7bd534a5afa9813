package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// Crossplane's own limits.
const (
	maxIterations = 5
	maxResponse   = 4 << 20
)

// A Runner runs pipelines against a Store.
type Runner struct {
	Function fnv1.FunctionRunnerServiceServer
	Store    *Store
	// Secret reads a step's credentials, and the Secrets that it requires. Without it, the latter come from Store.
	Secret func(namespace, name string) (map[string][]byte, error)
}

// A Result is what a pipeline wants. Nothing has been applied.
type Result struct {
	// Writes are sorted by kind and name.
	Writes []*cluster.Object
	Output report.Output
	// Warnings are the results of that severity.
	Warnings []string
	// Context is the pipeline's after its last step.
	Context *structpb.Struct
}

// Run makes one attempt at an Operation. A fatal result is an error.
func (r Runner) Run(ctx context.Context, spec opsv1alpha1.OperationSpec) (*Result, error) {
	result := &Result{}
	rsp := &fnv1.RunFunctionResponse{}
	for _, step := range spec.Pipeline {
		req, err := r.request(step)
		if err != nil {
			return nil, err
		}
		req.Desired, req.Context = rsp.GetDesired(), rsp.GetContext()
		if rsp, err = r.call(ctx, req); err != nil {
			return nil, err
		}
		for _, said := range rsp.GetResults() {
			if said.GetSeverity() == fnv1.Severity_SEVERITY_WARNING {
				result.Warnings = append(result.Warnings, said.GetMessage())
			}
		}
		if out := rsp.GetOutput(); out != nil {
			if err := wire.Strict(out.AsMap(), &result.Output); err != nil {
				return nil, fmt.Errorf("cannot read the output of step %s: %w", step.Step, err)
			}
		}
	}
	desired := rsp.GetDesired().GetResources()
	for _, key := range slices.Sorted(maps.Keys(desired)) {
		result.Writes = append(result.Writes, wire.Object(desired[key].GetResource()))
	}
	result.Context = rsp.GetContext()
	return result, nil
}

// Watching is a WatchOperation's pipeline as Crossplane runs it for one object.
func Watching(spec opsv1alpha1.OperationSpec, t v1alpha1.TypeRef, namespace, name string) opsv1alpha1.OperationSpec {
	spec = *spec.DeepCopy()
	for i := range spec.Pipeline {
		step := &spec.Pipeline[i]
		step.Requirements = cmp.Or(step.Requirements, &opsv1alpha1.FunctionRequirements{})
		step.Requirements.RequiredResources = append(step.Requirements.RequiredResources, opsv1alpha1.RequiredResourceSelector{
			RequirementName: v1alpha1.RequirementWatched, APIVersion: t.APIVersion, Kind: t.Kind, Namespace: &namespace, Name: &name,
		})
	}
	return spec
}

func (r Runner) request(step opsv1alpha1.PipelineStep) (*fnv1.RunFunctionRequest, error) {
	req := &fnv1.RunFunctionRequest{Input: &structpb.Struct{}, RequiredResources: map[string]*fnv1.Resources{}, Credentials: map[string]*fnv1.Credentials{}}
	if err := req.Input.UnmarshalJSON(step.Input.Raw); err != nil {
		return nil, fmt.Errorf("cannot read the input of step %s: %w", step.Step, err)
	}
	for _, wanted := range cmp.Or(step.Requirements, &opsv1alpha1.FunctionRequirements{}).RequiredResources {
		selector := &fnv1.ResourceSelector{ApiVersion: wanted.APIVersion, Kind: wanted.Kind, Namespace: wanted.Namespace,
			Match: &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: wanted.MatchLabels}}}
		if wanted.Name != nil {
			selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: *wanted.Name}
		}
		var err error
		fetch := r.fetch
		if wanted.Kind == cluster.Secret.Kind && wanted.APIVersion == cluster.Secret.APIVersion && r.Secret != nil {
			fetch = r.fetchSecret
		}
		if req.RequiredResources[wanted.RequirementName], err = fetch(selector); err != nil {
			return nil, err
		}
	}
	for _, credentials := range step.Credentials {
		data, err := r.Secret(credentials.SecretRef.Namespace, credentials.SecretRef.Name)
		if err != nil {
			return nil, err
		}
		req.Credentials[credentials.Name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	return req, nil
}

// call repeats a step until its requirements stop changing.
func (r Runner) call(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	given := req.GetRequiredResources()
	var asked *fnv1.Requirements
	for range maxIterations + 1 {
		rsp, err := r.Function.RunFunction(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("cannot call the function: %w", err)
		}
		if size := proto.Size(rsp); size > maxResponse {
			return nil, fmt.Errorf("a response of %d bytes is more than Crossplane accepts", size)
		}
		for _, said := range rsp.GetResults() {
			if said.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
				return nil, errors.New(said.GetMessage())
			}
		}
		if proto.Equal(rsp.GetRequirements(), asked) {
			return rsp, nil
		}
		asked, req.Context, req.RequiredResources = rsp.GetRequirements(), rsp.GetContext(), maps.Clone(given)
		for name, selector := range asked.GetResources() {
			if req.RequiredResources[name], err = r.fetch(selector); err != nil {
				return nil, err
			}
		}
	}
	return nil, errors.New("the step's requirements did not settle")
}

func (r Runner) fetchSecret(selector *fnv1.ResourceSelector) (*fnv1.Resources, error) {
	data, err := r.Secret(selector.GetNamespace(), selector.GetMatchName())
	if err != nil {
		return nil, err
	}
	secret, err := wire.Struct(corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: cluster.Secret.APIVersion, Kind: cluster.Secret.Kind}, Data: data})
	return &fnv1.Resources{Items: []*fnv1.Resource{{Resource: secret}}}, err
}

func (r Runner) fetch(selector *fnv1.ResourceSelector) (*fnv1.Resources, error) {
	t := v1alpha1.TypeRef{APIVersion: selector.GetApiVersion(), Kind: selector.GetKind()}
	var entries []*entry
	var err error
	if _, byName := selector.GetMatch().(*fnv1.ResourceSelector_MatchName); byName {
		var e *entry
		if e, err = r.Store.find(t, selector.GetNamespace(), selector.GetMatchName()); e != nil {
			entries = append(entries, e)
		}
	} else {
		entries, err = r.Store.match(t, selector.GetNamespace(), selector.GetMatchLabels().GetLabels())
	}
	if err != nil {
		return nil, err
	}
	resources := &fnv1.Resources{}
	for _, e := range entries {
		if e.encoded == nil {
			if e.encoded, err = structpb.NewStruct(e.object.Object); err != nil {
				return nil, fmt.Errorf("cannot encode %s %q: %w", t.Kind, keyOf(e.object), err)
			}
		}
		resources.Items = append(resources.Items, &fnv1.Resource{Resource: e.encoded})
	}
	return resources, nil
}
