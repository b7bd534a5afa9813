package compositiondiff

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/render"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// Kinds are those that a Proposal takes from files.
var Kinds = []v1alpha1.TypeRef{cluster.Composition, cluster.EnvironmentConfig, cluster.XRD, cluster.Function}

// A Proposal is what would be different in the cluster.
type Proposal struct {
	// Revisions go by the name of their Composition. One without a UID does not exist yet.
	Revisions map[string]*xpv1.CompositionRevision
	// Functions has what each changed Function will be: a package, or the address of a local copy.
	Functions    map[string]string
	Environments []*cluster.Object
	XRDs         []*xpv1.CompositeResourceDefinition
	// Same are the Compositions in the files that the cluster already has as they are.
	Same []string
}

// NewProposal proposes nothing.
func NewProposal() *Proposal {
	return &Proposal{Revisions: map[string]*xpv1.CompositionRevision{}, Functions: map[string]string{}}
}

// AddRevision proposes a revision that the cluster has.
func (p *Proposal) AddRevision(object *cluster.Object) error {
	revision, err := cluster.As[xpv1.CompositionRevision](object)
	if err != nil {
		return err
	}
	composition := revision.Labels[xpv1.LabelCompositionName]
	if other := p.Revisions[composition]; other != nil && other.Name != revision.Name {
		return fmt.Errorf("%s and %s are both revisions of Composition %s; compare one at a time", other.Name, revision.Name, composition)
	}
	p.Revisions[composition] = revision
	return nil
}

// AddFile proposes an object of one of the Kinds, unless the cluster has it as it is.
func (p *Proposal) AddFile(ctx context.Context, c render.Cluster, object *cluster.Object) error {
	t := Kinds[slices.IndexFunc(Kinds, func(t v1alpha1.TypeRef) bool { return cluster.SameKind(t, cluster.TypeOf(object)) })]
	if object.GetName() == "" {
		return errors.New("metadata.name is missing")
	}
	object.SetNamespace("")
	live, err := c.Get(ctx, t, "", object.GetName())
	if err != nil {
		return err
	}
	// Tools add labels and annotations of their own, so only those of the file are compared.
	sameMetadata := live != nil && holdsAll(live.GetLabels(), object.GetLabels()) && holdsAll(live.GetAnnotations(), object.GetAnnotations())
	switch t {
	case cluster.Composition:
		if cluster.String(object, "spec", "mode") == "" {
			cluster.Set(object, string(xpv1.CompositionModePipeline), "spec", "mode")
		}
		if sameMetadata && sameSpec(object, live) {
			p.Same = append(p.Same, object.GetName())
			return nil
		}
		return p.addComposition(object, live)
	case cluster.EnvironmentConfig:
		// A label that is taken away may end a selection.
		if !sameMetadata || !cluster.Has(live, cluster.Field(object, "data"), "data") || !holdsAll(object.GetLabels(), ownLabels(live)) {
			p.Environments = append(p.Environments, object)
		}
	case cluster.XRD:
		return p.addXRD(object, live)
	default:
		if live == nil || runs(object) != runs(live) {
			p.Functions[object.GetName()] = runs(object)
		}
	}
	return nil
}

// runs is a Function's package, with its runtime config if that is not the default. Flags and variables can change the output too.
func runs(function *cluster.Object) string {
	image := cluster.String(function, "spec", "package")
	if config := cluster.String(function, "spec", "runtimeConfigRef", "name"); config != "" && config != "default" {
		return image + " with the runtime config " + config
	}
	return image
}

// sameSpec goes by Crossplane's type, because the API server drops a null. An error in the file is told when its revision is made.
func sameSpec(object, live *cluster.Object) bool {
	proposed := &xpv1.Composition{}
	present, err := cluster.As[xpv1.Composition](live)
	return err == nil && wire.Strict(object.Object, proposed) == nil && equality.Semantic.DeepEqual(present.Spec, proposed.Spec)
}

func holdsAll(all, some map[string]string) bool {
	return labels.SelectorFromValidatedSet(some).Matches(labels.Set(all))
}

// ownLabels leaves out the labels with which Helm, Flux and Argo CD mark what they have applied.
func ownLabels(o *cluster.Object) map[string]string {
	own := o.GetLabels()
	maps.DeleteFunc(own, func(key, _ string) bool { return toolLabel.MatchString(key) })
	return own
}

// LabelsAfter are those that a live object has once a file with some labels is applied.
func LabelsAfter(live *cluster.Object, written map[string]string) map[string]string {
	kept := live.GetLabels()
	maps.DeleteFunc(kept, func(key, _ string) bool { return !toolLabel.MatchString(key) })
	return labels.Merge(kept, written)
}

var toolLabel = regexp.MustCompile(`^(app\.kubernetes\.io/(managed-by|instance)$|.*\.toolkit\.fluxcd\.io/|argocd\.argoproj\.io/)`)

// addComposition makes the revision that Crossplane would. Its name differs if the tool that applies it adds to the metadata.
func (p *Proposal) addComposition(object, live *cluster.Object) error {
	composition := &xpv1.Composition{}
	if err := wire.Strict(object.Object, composition); err != nil {
		return err
	}
	if err := checkComposition(composition, live); err != nil {
		return err
	}
	const nameDigits, labelDigits = 7, 63
	hash := composition.Hash()
	revision, err := cluster.From(&xpv1.CompositionRevision{
		ObjectMeta: metav1.ObjectMeta{Name: composition.Name + "-" + hash[:nameDigits], Labels: labels.Merge(composition.Labels,
			labels.Set{xpv1.LabelCompositionName: composition.Name, xpv1.LabelCompositionHash: hash[:labelDigits]})},
		Spec: (&xpv1.GeneratedRevisionSpecConverter{}).ToRevisionSpec(composition.Spec),
	})
	if err != nil {
		return err
	}
	return p.AddRevision(revision)
}

// checkComposition refuses what the API server would, where a rendering would mislead.
func checkComposition(c *xpv1.Composition, live *cluster.Object) error {
	switch {
	case c.Spec.Mode != xpv1.CompositionModePipeline:
		return fmt.Errorf("spec.mode is %s; it must be Pipeline", text.Quote(string(c.Spec.Mode)))
	case c.Spec.CompositeTypeRef.APIVersion == "" || c.Spec.CompositeTypeRef.Kind == "":
		return errors.New("spec.compositeTypeRef needs an apiVersion and a kind")
	case live != nil && !cluster.Has(live, c.Spec.CompositeTypeRef, "spec", "compositeTypeRef"):
		return errors.New("spec.compositeTypeRef cannot be changed; give the Composition a new name")
	case len(c.Spec.Pipeline) == 0:
		return errors.New("spec.pipeline is empty; it needs at least one step")
	}
	seen := map[string]bool{}
	for i, step := range c.Spec.Pipeline {
		if step.Step == "" || seen[step.Step] || step.FunctionRef.Name == "" {
			return fmt.Errorf("spec.pipeline[%d] needs a functionRef.name, and a step with a name of its own", i)
		}
		seen[step.Step] = true
	}
	return nil
}

// addXRD takes from the file only what reaches the instances that exist. Its other fields are for new ones, or cannot be changed.
func (p *Proposal) addXRD(object, live *cluster.Object) error {
	proposed, err := cluster.As[xpv1.CompositeResourceDefinition](object)
	if err != nil {
		return err
	}
	if proposed.Spec.Scope == nil && object.GetAPIVersion() != cluster.XRD.APIVersion {
		proposed.Spec.Scope = new(xpv1.CompositeResourceScopeNamespaced)
	}
	if live == nil {
		p.XRDs = append(p.XRDs, proposed)
		return nil
	}
	present, err := cluster.As[xpv1.CompositeResourceDefinition](live)
	if err != nil {
		return err
	}
	next := present.DeepCopy()
	next.Spec.Versions, next.Spec.ConnectionSecretKeys = proposed.Spec.Versions, proposed.Spec.ConnectionSecretKeys
	next.Spec.EnforcedCompositionRef = proposed.Spec.EnforcedCompositionRef
	if equality.Semantic.DeepEqual(present.Spec, next.Spec) {
		return nil
	}
	version := next.GetCompositeGroupVersionKind().Version
	if !slices.ContainsFunc(present.Spec.Versions, func(v xpv1.CompositeResourceDefinitionVersion) bool { return v.Name == version }) {
		return errors.New("the referenceable version must be one that the cluster has, or no instance can be read in it; " +
			"add the version in one change, and make it referenceable in the next")
	}
	p.XRDs = append(p.XRDs, next)
	return nil
}

// Empty is true if nothing would be different.
func (p *Proposal) Empty() bool {
	return len(p.Revisions)+len(p.Functions)+len(p.Environments)+len(p.XRDs) == 0
}
