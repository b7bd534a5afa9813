package files

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// maxListed bounds the warnings of one sort, because a fleet may repeat a mistake thousands of times.
const maxListed = 5

var (
	composition = v1alpha1.TypeRef{APIVersion: cluster.XRD.APIVersion, Kind: "Composition"}
	// clusterScoped kinds lose the namespace that Helm or kustomize has given them, as they do in a cluster.
	clusterScoped = []v1alpha1.TypeRef{cluster.Fleet, cluster.Outbox, cluster.Operation, cluster.CronOperation, cluster.WatchOperation,
		cluster.XRD, cluster.CompositionRevision, composition}
)

// A Warning tells of something in the files that does not count as it was written.
type Warning struct {
	// Object reads like "Postgres shop/db", or is a path.
	Object, Problem, Cure string
}

func (w Warning) String() string { return w.Object + ": " + w.Problem + "; " + w.Cure }

// Summarize gives a line for each of the first few warnings, and counts the rest.
func Summarize(warnings []Warning) (lines []string) {
	for _, w := range warnings[:min(len(warnings), maxListed)] {
		lines = append(lines, w.String())
	}
	if more := len(warnings) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("validate lists %d more about these files", more))
	}
	return lines
}

func (d Document) object() *cluster.Object { return &cluster.Object{Object: d.Object} }

func (d Document) describe() string {
	o := d.object()
	return text.Clip(o.GetKind()+" "+names.Key(o.GetNamespace(), o.GetName()), text.MaxQuoted)
}

func (s *Set) warn(doc Document, problem, cure string) {
	s.Warnings = append(s.Warnings, Warning{Object: doc.describe(), Problem: problem, Cure: cure})
}

// keepOneOfEach gives each object the identity that it would have in a cluster, and keeps the last document for each.
func (s *Set) keepOneOfEach() {
	type identity struct {
		kind schema.GroupKind
		key  string
	}
	var kept []Document
	places := map[identity]int{}
	for i, doc := range s.Documents {
		o := doc.object()
		if slices.ContainsFunc(clusterScoped, func(t v1alpha1.TypeRef) bool { return cluster.SameKind(t, cluster.TypeOf(o)) }) {
			o.SetNamespace("")
		}
		if o.GetName() == "" && o.GetGenerateName() != "" {
			o.SetName(fmt.Sprint(o.GetGenerateName(), i))
		}
		id := identity{o.GroupVersionKind().GroupKind(), names.Key(o.GetNamespace(), o.GetName())}
		switch place, known := places[id]; {
		case o.GetName() == "" && !isPolicy(doc) && !isCalendar(doc):
			s.warn(doc, doc.Source+" is left out, because it has no metadata.name", "give it a name, or take it out")
		case !known:
			places[id], kept = len(kept), append(kept, doc)
		default:
			if !reflect.DeepEqual(kept[place].Object, doc.Object) {
				s.warn(doc, fmt.Sprintf("%s is left out, because %s has the same kind and name", kept[place].Source, doc.Source),
					"rename or remove one of them, unless the later one is meant to replace the other")
			}
			kept[place] = doc
		}
	}
	s.Documents = kept
}

// checkRepeats refuses a repeated key where it could change an answer. Charts often print a label twice on other objects.
func (s *Set) checkRepeats() error {
	for _, doc := range s.Documents {
		switch {
		case doc.repeat == nil:
		case isOurs(doc.object()) || s.readership().reads(doc.object()):
			return cannotRead(doc.Source, doc.repeat)
		default:
			s.warn(doc, doc.Source+": "+doc.repeat.Error(), "no policy reads this object, so the result is the same")
		}
	}
	return nil
}

// Unread tells of the objects that play no part in what the policies decide. Without a policy, the files have another purpose.
func (s *Set) Unread() (lines []string) {
	if len(s.Policies) == 0 {
		return nil
	}
	var compositions []Warning
	byKind, count := map[string][]Document{}, 0
	for _, doc := range s.Documents {
		switch o := doc.object(); {
		case s.readership().reads(o):
		case cluster.SameKind(cluster.TypeOf(o), composition):
			compositions = append(compositions, Warning{doc.describe(),
				doc.Source + " is left out, because only Crossplane can make a revision of it",
				"to see the rollout of a revision, give its CompositionRevision"})
		default:
			byKind[o.GetKind()], count = append(byKind[o.GetKind()], doc), count+1
		}
	}
	for _, w := range compositions {
		lines = append(lines, w.String())
	}
	var sorts []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		sort := byKind[kind][0].describe()
		if more := len(byKind[kind]) - 1; more > 0 {
			sort += fmt.Sprintf(" and %d more", more)
		}
		sorts = append(sorts, sort)
	}
	if count > 0 {
		lines = append(lines, fmt.Sprintf("%s left out, which no policy in the files reads: %s", text.Count(count, "object"), text.Join(sorts)))
	}
	return lines
}
