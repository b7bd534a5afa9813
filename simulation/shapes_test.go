package simulation_test

import (
	"cmp"
	"fmt"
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

// A shape is how a seed's service and policy are built. The zero shape has a version field on the instance, and a custom backup.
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
	// twoPolicies has a second policy for another field, and observed one with mode: Observe for the same field.
	twoPolicies, observed bool
	// bothTracks maintains the revision beside the version. Its revisions are all good.
	bothTracks bool
	// onPath has three release lines, of which no upgrade may skip one. With desired, Git asks for each instance's version.
	onPath, desired bool
	// inWaves has a first wave of one instance. With approved, the last wave waits for a person.
	inWaves, approved bool
	// advised has a flaw with a deadline, which the first release fixes, and a lesser one in that release.
	advised    bool
	prechecked bool
	// settings and tasks are the upkeep. With noRelease the policy has nothing else: neither a version nor a revision.
	settings, tasks, noRelease bool
	// calendared has calendars, and policies for other kinds in the same namespaces.
	calendared bool
	// idles lets ticks end early, as they do in a large fleet.
	idles bool
	// slow has costly expressions, and ticks with little time left.
	slow bool
	// weeks plays the weeks in place of a storm.
	weeks bool
}

// Releases are numbered, so that the oracle can order them without the product's parser.
const (
	gitRelease = 8
	// unlistedRelease exists, but the policy never offers it.
	unlistedRelease = 9
	firstRelease    = 10
	// finalRelease appears when the faults stop.
	finalRelease = 99
	// pendingMajor is listed in some weeks, and nobody ever approves it.
	pendingMajor = "8.0.1000"
)

func (s shape) release(number int) string {
	if s.revisions {
		return fmt.Sprint("redis-", number)
	}
	if s.onPath {
		return fmt.Sprintf("7.%d.%d", 3+cmp.Compare(number, firstRelease), number)
	}
	if s.lines {
		return fmt.Sprintf("7.%d.%[1]d", number)
	}
	return fmt.Sprint("7.2.", number)
}

func (s shape) changesLines() bool { return s.lines || s.onPath }

// lineOf gives the first two numbers of a version, and nothing for a revision.
func lineOf(version string) string { return version[:max(0, strings.LastIndex(version, "."))] }

// revisionTrack is the shape whose "version" is the revision.
func (s shape) revisionTrack() shape { return shape{revisions: true, claims: s.claims} }

// isSide is true of the values of a run that moves the revision beside a version.
func (s shape) isSide(v v1alpha1.Values) bool {
	return s.bothTracks && v.Version == "" && v.Revision != ""
}

func (s shape) trackOf(v v1alpha1.Values) shape {
	if s.isSide(v) {
		return s.revisionTrack()
	}
	return s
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
	add := func(has bool, more ...v1alpha1.TypeRef) {
		if has {
			kinds = append(kinds, more...)
		}
	}
	add(s.revisions || s.bothTracks, cluster.CompositionRevision, cluster.FunctionRevision)
	add(s.claims, compositeKind)
	add(s.related, holderKind)
	add(s.inPlace, k8upSnapshot, k8upRestore)
	add(s.beside, customRestore)
	add(s.hooked || s.rehearsed || s.tasks, cluster.Job)
	add(s.tasks, choreKind)
	add(s.calendared, cluster.Calendar, cluster.Fleet, cluster.Policy, siblingKinds["postgres"], siblingKinds["keycloak"])
	return kinds
}
