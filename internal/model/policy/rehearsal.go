package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// Rehearsal tries upgrades on copies.
type Rehearsal struct {
	When, Restored          *expr.Program
	Copy                    *expr.Template
	ValidFor, KeepFailedFor time.Duration
	MaxConcurrent           int
	TimerImage              string
	// inputs are the fields of the instance that the template reads.
	inputs [][]string
}

// NoCleanUp is why a policy for a cluster-scoped kind cannot rehearse.
const NoCleanUp = "the copy of a cluster-scoped instance could not be cleaned up, because its owner is a Job in a namespace; remove spec.rehearsal, or maintain a namespaced kind"

// AnnotationExternalName ties a Crossplane resource to something outside the cluster.
const AnnotationExternalName = "crossplane.io/external-name"

// IsCopy is true of a rehearsal's copy, and of the composite behind one. The label alone would let a tenant leave every policy.
func IsCopy(instance *cluster.Object) bool {
	return strings.HasPrefix(instance.GetName(), names.RehearsalPrefix) && cluster.String(instance, "metadata", "labels", v1alpha1.LabelRehearsal) != ""
}

func (f *faults) rehearsal(p *Policy) *Rehearsal {
	const at = "spec.rehearsal"
	spec := p.Spec.Rehearsal
	if spec == nil {
		return nil
	}
	out := &Rehearsal{
		When:          f.optional(at+".when", spec.When, expr.Bool, expr.Current, expr.Target),
		Copy:          f.template(at+".copy", spec.Copy, expr.Current, expr.Target, expr.Backup, expr.Name),
		Restored:      f.required(at+".restored", spec.Restored, expr.Bool, expr.Resource, expr.Backup),
		ValidFor:      f.period(at+".validFor", spec.ValidFor, 7*24*time.Hour),
		KeepFailedFor: f.duration(at+".keepFailedFor", spec.KeepFailedFor, 24*time.Hour),
		MaxConcurrent: int(ptr.Deref(spec.MaxConcurrent, 2)),
		TimerImage:    cmp.Or(strings.TrimSpace(spec.TimerImage), defaultTimerImage),
	}
	if out.Restored != nil && !out.Restored.Reads(expr.Resource) {
		f.add(at+".restored", "must read resource, which is the copy; an empty copy would pass otherwise")
	}
	if out.MaxConcurrent < 1 || out.MaxConcurrent > 100 {
		f.add(at+".maxConcurrent", "must be from 1 to 100")
	}
	if out.KeepFailedFor > 365*24*time.Hour {
		f.add(at+".keepFailedFor", "must be at most 365d")
	}
	switch {
	case p.Backup == nil:
		f.add(at, "needs a backup to restore; set spec.backup")
	case p.Backup.K8up != nil && p.Backup.K8up.Paths == nil:
		f.add("spec.backup.k8up.paths", `is required with spec.rehearsal, or each backup would have to hold the volumes of the copies too: "['/data/CLAIM']"`)
	case p.Spec.Instances.RecordNamespace != "":
		f.add(at, NoCleanUp)
	case p.Version != nil && p.Spec.Version.Object != "":
		f.add(at, "does not go with spec.version.object, because the copy's related object could be the original's; remove one of the two")
	}
	var template map[string]any
	if json.Unmarshal(spec.Copy.Raw, &template) == nil && template != nil {
		if template["spec"] == nil {
			f.add(at+".copy.spec", "is required")
		}
		f.copyField(out, nil, template)
	}
	return out
}

var (
	readsOwnName  = regexp.MustCompile(`\$\{(.*[^.\w?'"])?name\b`)
	hasOldName    = regexp.MustCompile(`\$\{\s*instance\.metadata\.name\s*[}+]|\+\s*instance\.metadata\.name\b`)
	takesAll      = regexp.MustCompile(`^\$\{\s*instance\.\??(spec|spec\.\??crossplane|metadata|metadata\.\??(annotations|labels))(\.orValue\(.*\))?\s*}$`)
	namesASource  = regexp.MustCompile(`(^|[._-])(restore|recover|source|from|clone)|Restore|Recover|Source|From|Clone|^metadata\.annotations`)
	namesASecret  = regexp.MustCompile(`\.(writeConnectionSecretToRef|publishConnectionDetailsTo)(\.name)?$`)
	allowedFields = regexp.MustCompile(`^(spec|metadata$|metadata\.(labels|annotations))(\.|$)`)
)

// copyField finds what would tie a copy to its original.
func (f *faults) copyField(r *Rehearsal, path []string, node any) {
	field := strings.Join(path, ".")
	at := "spec.rehearsal.copy." + field
	if len(path) > 0 && !allowedFields.MatchString(field) {
		f.add(at, "cannot be set; a copy takes only spec, metadata.labels and metadata.annotations, and has a name of its own in the instance's namespace")
		return
	}
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			f.copyField(r, append(slices.Clip(path), key), node[key])
		}
	case []any:
		for i, item := range node {
			f.copyField(r, append(slices.Clip(path), fmt.Sprint(i)), item)
		}
	case string:
		switch own := readsOwnName.MatchString(node); {
		case takesAll.MatchString(node):
			f.add(at, "would give the copy the original's labels, external names, resources or connection Secret; list the fields one by one")
		case strings.HasSuffix(field, AnnotationExternalName) && !own:
			f.add(at, "would give the copy an external name that is not its own; use ${name}, or leave it out")
		case namesASecret.MatchString(field) && !own:
			f.add(at, "would give the copy a connection Secret that is not its own; name it with ${name}")
		case hasOldName.MatchString(node) && !own && !namesASource.MatchString(field):
			f.add(at, "gives the copy the original's name, so the two may share what that names; "+
				"use ${name}, which is the copy's own, or write ${string(instance.metadata.name)} if the original is meant")
		}
		r.inputs = append(r.inputs, instanceFields(node)...)
	}
}
