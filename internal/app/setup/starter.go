package setup

import (
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/operations/examples"
)

// generalPolicy is where a kind without an example starts.
//
//go:embed starter.yaml
var generalPolicy []byte

// A starter writes what a sample shows into a draft.
type starter struct {
	Sample
	*draft
}

// Starter prints a commented policy for a sample's kind. It has a placeholder wherever the sample is no evidence.
func Starter(out io.Writer, sample Sample) (err error) {
	s, file := starter{Sample: sample}, generalPolicy
	e, hasExample := sample.example()
	if hasExample {
		if file, err = examples.Policies.ReadFile(e.folder + "/policy.yaml"); err != nil {
			return fmt.Errorf("cannot read the example: %w", err)
		}
	}
	if s.draft, err = readDraft(file); err != nil {
		return err
	}
	s.startObserving()
	if hasExample {
		s.fitExample(e)
	} else {
		s.readInstance()
	}
	s.askForLineChange()
	s.leaveOutControlled()
	return s.write(out, s.heading())
}

// startObserving sets what every starter has.
func (s starter) startObserving() {
	s.set("spec.mode", "Observe")
	s.explain("spec.mode", "Only the fleet and the records are written. Remove this field once they show what you expect.")
	s.explain("spec.operations", "The Helm chart makes this policy's Operations.")
	kind := brief(s.Kind.TypeRef)
	s.set("spec.instances.apiVersion", kind.APIVersion)
	s.set("spec.instances.kind", kind.Kind)
	if kind.Plural != "" {
		s.set("spec.instances.plural", kind.Plural)
	}
	if s.Kind.Composite {
		s.set("spec.revision", v1alpha1.RevisionPolicy{MinimumAge: "7d", Adopt: true})
		s.explain("spec.revision.adopt", "Crossplane gives most instances each new revision at once. This pins them, so that they wait for a window.")
	}
}

// readInstance fills in the general policy.
func (s starter) readInstance() {
	s.rename(s.Kind.Kind)
	if f, ok := s.versionField(); ok && s.Kind.isWorkload() {
		s.rename(s.Kind.Kind, f.service())
	}
	s.readVersion()
	s.readHealth()
	if !s.readBackup() {
		s.noBackup()
	}
}

// brief leaves out a plural that the usual guess gets right.
func brief(t v1alpha1.TypeRef) v1alpha1.TypeRef {
	if bare := (v1alpha1.TypeRef{APIVersion: t.APIVersion, Kind: t.Kind}); pipeline.Resource(bare) == t.Plural {
		return bare
	}
	return t
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// rename names the policy after its service, so that the starter for a second service does not replace the first.
func (s starter) rename(words ...string) {
	const ofAccount = "maintenance-"
	name := notInName.ReplaceAllString(strings.ToLower(strings.Join(words, "-")), "-")
	name = strings.Trim(name[:min(len(name), validation.DNS1123LabelMaxLength)], "-")
	if old := s.get("metadata.name"); old != "" {
		s.replace(ofAccount+old, ofAccount+name)
	}
	s.set("metadata.name", name)
}

// leaveOutControlled keeps the policy from changing what a controller or a claim would change back.
func (s starter) leaveOutControlled() {
	if s.Instance == nil {
		return
	}
	if owner := controllerOf(s.Instance); owner != nil {
		instead := advice.Plugin("init", "--kind", cluster.GVK(*owner).GroupKind().String())
		s.ask("spec.instances.where", "A "+owner.Kind+" controls this instance, and would probably undo a change. Maintain that instead: "+instead,
			"If it leaves the version alone, write here which instances to cover.")
		return
	}
	switch {
	case s.Kind.Composite && slices.ContainsFunc(s.All, func(o *cluster.Object) bool { return cluster.Field(o, "spec", "claimRef") != nil }):
		s.narrow("!has(instance.spec.claimRef)", "A claim would undo a change of its composite.")
	case s.Kind.isWorkload() || slices.ContainsFunc(s.All, func(o *cluster.Object) bool { return controllerOf(o) != nil }):
		s.narrow("!instance.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false))", "A controller would undo a change of what it owns.")
	}
}

func (s starter) heading() []string {
	lines := []string{"No " + s.Kind.Kind + " could be read, so little is known of it. Run init again when there is one."}
	if s.Instance != nil {
		lines = []string{"Read from the " + s.Kind.Kind + " " + keyOf(s.Instance) + "."}
	}
	if len(s.All) > 1 {
		lines[0] += " To read another of the " + text.Count(len(s.All), "instance") + ", name it with --instance."
	}
	lines = append(lines, "Check the windows. Then validate this file, which names each field that is left to you.")
	// Crossplane has the rights on its own kinds and on those of its providers.
	if s.has("spec.hooks") || !s.Kind.Composite && !s.isManaged() && cluster.GVK(s.Kind.TypeRef).Group != "pkg.crossplane.io" {
		lines = append(lines, "After you apply it, give Crossplane the rights that it needs:",
			"  "+advice.Plugin("role", s.get("metadata.name"))+" | "+advice.Kubectl("apply", "-f", "-"))
	}
	return lines
}
