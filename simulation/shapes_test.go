package simulation_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var (
	redis         = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Redis"}
	compositeKind = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "XRedis"}
	holderKind    = v1alpha1.TypeRef{APIVersion: "helm.example.org/v1", Kind: "Release"}
	customBackup  = v1alpha1.TypeRef{APIVersion: "backup.example.org/v1", Kind: "Backup"}
	customRestore = v1alpha1.TypeRef{APIVersion: "backup.example.org/v1", Kind: "Database"}
	k8upSchedule  = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Schedule"}
	k8upBackup    = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Backup"}
	k8upSnapshot  = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Snapshot"}
	k8upRestore   = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Restore"}
)

// A shape is how a seed's service is built. The zero shape has a version field on the instance, and a custom backup.
// Throughout the simulation, a "version" is the maintained value, even where that is the name of a revision.
type shape struct {
	name string
	// revisions maintains the composition revision, pinned by ref, in place of a version field.
	revisions bool
	// claims makes each instance a claim, whose composite has the real conditions.
	claims bool
	// related puts the version field on a composed resource, the holder.
	related bool
	// inPlace restores with K8up, and beside with the custom backend.
	inPlace, beside bool
	// shared has K8up back up a whole namespace, which also has another service's volume.
	shared bool
	// judged has a larger fleet, whose policy reads an error rate. It alone has outages and missing metrics.
	judged bool
	// paired makes pairs of the instances, each a replica and a primary.
	paired bool
	// hooked runs a Job before, after and at the end of each run, and in a rollback. Its policy may have a smoke test, and its pods may stick.
	hooked bool
	// rehearsed tries each upgrade on a copy first.
	rehearsed bool
	// smallest has a policy with only instances, schedule and version.
	smallest bool
	// lines makes each release a new release line.
	lines bool
	// twoPolicies has a second policy for another field. The oracle then checks promise 15 and convergence, and no more.
	twoPolicies bool
}

// shapes are dealt to the seeds in turn. A third have the smallest policy. The plain one comes next, because most guards are tested through it.
var shapes = slices.Concat(
	slices.Repeat([]shape{{name: "plain"}}, 6),
	slices.Repeat([]shape{{name: "metrics", judged: true}}, 2),
	slices.Repeat([]shape{{name: "revisions", revisions: true}}, 2),
	slices.Repeat([]shape{{name: "claims", claims: true}}, 2),
	[]shape{{name: "claims with revisions", claims: true, revisions: true}},
	slices.Repeat([]shape{{name: "related", related: true}}, 3),
	slices.Repeat([]shape{{name: "restore in place", inPlace: true}}, 3),
	[]shape{{name: "restore beside", beside: true}},
	slices.Repeat([]shape{{name: "pairs", paired: true}}, 2),
	slices.Repeat([]shape{{name: "hooks", hooked: true}}, 2),
	[]shape{{name: "hooks with metrics", hooked: true, judged: true}},
	[]shape{{name: "restore beside claims with hooks", hooked: true, claims: true, beside: true}},
	slices.Repeat([]shape{{name: "rehearsals", rehearsed: true}}, 2),
	[]shape{{name: "two policies", twoPolicies: true}},
	[]shape{{name: "release lines", lines: true}},
	slices.Repeat([]shape{{name: "smallest", smallest: true}}, 13),
	slices.Repeat([]shape{{name: "smallest on claims", smallest: true, claims: true}}, 2),
)

func shapeOf(seed uint64) shape { return shapes[seed%uint64(len(shapes))] }

// Releases are numbered, so that the oracle can order them without the product's parser.
const (
	gitRelease = 8
	// unlistedRelease exists, but the policy never offers it.
	unlistedRelease = 9
	firstRelease    = 10
	// finalRelease appears when the faults stop.
	finalRelease = 99
)

func (s shape) release(number int) string {
	if s.revisions {
		return fmt.Sprint("redis-", number)
	}
	if s.lines {
		return fmt.Sprintf("7.%d.%[1]d", number)
	}
	return fmt.Sprint("7.2.", number)
}

func numberOf(version string) int {
	return must(strconv.Atoi(version[strings.LastIndexAny(version, ".-")+1:]))
}

func (s shape) versionPath() []string {
	if s.revisions {
		return cluster.MachineryPath(s.claims, "compositionRevisionRef", "name")
	}
	return []string{"spec", "version"}
}

// versionOf and versionIn give a version in the source's spelling.
func (s shape) versionOf(o *cluster.Object) string {
	return strings.TrimPrefix(cluster.String(o, s.versionPath()...), "v")
}

func versionIn(v v1alpha1.Values) string {
	return cmp.Or(strings.TrimPrefix(v.Version, "v"), v.Revision)
}

// versionedKind is the kind to which the version is written.
func (s shape) versionedKind() v1alpha1.TypeRef {
	if s.related {
		return holderKind
	}
	return redis
}

func (s shape) backupKind() v1alpha1.TypeRef {
	if s.inPlace {
		return k8upBackup
	}
	return customBackup
}

func (s shape) restoreKind() v1alpha1.TypeRef {
	if s.inPlace {
		return k8upRestore
	}
	return customRestore
}

func (s shape) restores() bool { return s.inPlace || s.beside }

// cachedKinds are those whose informers may run ahead of one another.
func (s shape) cachedKinds() []v1alpha1.TypeRef {
	kinds := []v1alpha1.TypeRef{redis, cluster.Record, s.backupKind()}
	if s.revisions {
		kinds = append(kinds, cluster.CompositionRevision)
	}
	switch {
	case s.claims:
		kinds = append(kinds, compositeKind)
	case s.related:
		kinds = append(kinds, holderKind)
	case s.inPlace:
		kinds = append(kinds, k8upSnapshot, k8upRestore)
	case s.beside:
		kinds = append(kinds, customRestore)
	case s.hooked, s.rehearsed:
		kinds = append(kinds, cluster.Job)
	}
	return kinds
}
