package backup

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// clockSkew is allowed between the API server and the node that dates a Snapshot.
	clockSkew = 2 * time.Second
	// usualPathsWithin is how far back earlier Snapshots show which dumps a full backup holds.
	usualPathsWithin = 7 * 24 * time.Hour
	maxSnapshots     = 32
	// claimsAt is where K8up mounts each claim, under its name.
	claimsAt   = "/data/"
	fieldPaths = "spec.backup.k8up.paths"
)

// A K8up is a namespace that K8up backs up.
type K8up struct {
	work.Context
	item      *plan.Item
	namespace string
	spec      map[string]any
	backups   []*cluster.Object
	// snapshots are those of the Schedule's repository, the newest first.
	snapshots []snapshot
	// paths are those that the policy asks for.
	paths []string
	// claims are all those of the namespace. They are read only where the policy has no paths.
	claims []claim
}

type snapshot struct {
	v1alpha1.Snapshot
	date time.Time
}

type snapshotObject struct {
	Spec struct {
		ID         string      `json:"id"`
		Date       metav1.Time `json:"date"`
		Paths      []string    `json:"paths"`
		Repository string      `json:"repository"`
	} `json:"spec"`
}

func openK8up(c work.Context, item *plan.Item, instance *cluster.Object, namespace string) (*K8up, error) {
	vars := c.Vars(instance)
	schedules, errSchedules := c.Reader.List(policy.K8upSchedule, namespace, nil)
	backups, errBackups := c.Reader.List(policy.K8upBackup, namespace, nil)
	snapshots, errSnapshots := c.Reader.List(policy.K8upSnapshot, namespace, nil)
	name, errName := c.Policy.Backup.K8up.Schedule.String(vars)
	paths, errPaths := c.Policy.Backup.K8up.Paths.Strings(vars)
	neighbours, errNeighbours := neighboursOf(c, item, c.Policy.Backup.Namespace, namespace)
	var claims []claim
	var of owner
	var errClaims, errOwner error
	if c.Policy.Backup.K8up.Paths == nil {
		claims, errClaims = readClaims(c, namespace, excludedFromK8up)
		of, errOwner = readOwner(c, item, instance)
	}
	if err := cmp.Or(errSchedules, errBackups, errSnapshots, errNeighbours, errClaims, errOwner, errName, errPaths); err != nil {
		return nil, err
	}
	all := slices.Collect(schedules)
	schedule, err := chooseSchedule(all, namespace, name)
	if err != nil {
		return nil, err
	}
	s := &K8up{Context: c, item: item, namespace: namespace, spec: backupSpec(schedule), backups: slices.Collect(backups), paths: paths, claims: claims}
	repository := repositoryOf(s.spec)
	if name != "" && len(paths) == 0 && slices.ContainsFunc(all, func(other *cluster.Object) bool {
		return other != schedule && (repository == "" || repositoryOf(backupSpec(other)) == repository)
	}) {
		return nil, fmt.Errorf("several Schedules in namespace %s share a repository, so their Snapshots cannot be told apart; set spec.backup.k8up.paths", namespace)
	}
	for object := range snapshots {
		read, err := cluster.As[snapshotObject](object)
		if err != nil || repository != "" && strings.TrimRight(read.Spec.Repository, "/") != strings.TrimRight(repository, "/") {
			continue
		}
		s.snapshots = append(s.snapshots, snapshot{v1alpha1.Snapshot{ID: cmp.Or(read.Spec.ID, object.GetName()), Path: strings.Join(read.Spec.Paths, ",")}, read.Spec.Date.Time})
	}
	slices.SortStableFunc(s.snapshots, func(a, b snapshot) int { return b.date.Compare(a.date) })
	switch list := c.Policy.Backup.K8up.Paths; {
	case list == nil:
		return s, checkWhole(of, claims, neighbours, namespace, fieldPaths)
	case restoring(c, item) && len(paths) > 0:
		return s, nil
	default:
		return s, checkOwn(c, paths, list, neighbours, fieldPaths)
	}
}

func excludedFromK8up(claim *cluster.Object) string {
	value, annotated := claim.GetAnnotations()["k8up.io/backup"]
	if wanted, _ := strconv.ParseBool(value); annotated && !wanted {
		return "its annotation k8up.io/backup leaves out"
	}
	return ""
}

// Type implements Backend.
func (*K8up) Type() v1alpha1.TypeRef { return policy.K8upBackup }

// Namespace implements Backend.
func (s *K8up) Namespace() string { return s.namespace }

// Spec implements Backend.
func (s *K8up) Spec() (any, error) { return s.spec, nil }

// MayHaveRun implements Backend.
func (s *K8up) MayHaveRun(since time.Time) bool {
	return len(s.snapshots) > 0 && !s.snapshots[0].date.Before(since)
}

func (s *K8up) backup(name string) *cluster.Object {
	if at := slices.IndexFunc(s.backups, func(b *cluster.Object) bool { return b.GetName() == name }); at >= 0 {
		return s.backups[at]
	}
	return nil
}

// Get implements Backend.
func (s *K8up) Get(name string) (*cluster.Object, error) { return s.backup(name), nil }

// StatusOf implements Backend.
func (s *K8up) StatusOf(object *cluster.Object) (Status, error) { return s.statusOf(object), nil }

// statusOf believes K8up's success only as far as Snapshots bear it out.
func (s *K8up) statusOf(object *cluster.Object) Status {
	status, finished := K8upState(object)
	if status.State != work.Succeeded {
		return status
	}
	started := object.GetCreationTimestamp().Time
	proof := proofOf(object, s.namespace, finished)
	for _, snap := range s.snapshots {
		wanted := len(s.paths) == 0 || slices.Contains(s.paths, snap.Path)
		if wanted && !snap.date.Before(started.Add(-clockSkew)) && !snap.date.After(finished.Add(clockSkew)) && !holds(proof, snap.Path) {
			proof.Snapshots = append(proof.Snapshots, snap.Snapshot)
		}
	}
	var message string
	switch missing := s.missingFrom(proof, started); {
	case len(proof.Snapshots) > maxSnapshots:
		return Status{State: work.Failed, Message: "it has more than 32 Snapshots; list the instance's in spec.backup.k8up.paths"}
	case len(missing) > 0 && len(s.paths) > 0:
		message = "K8up reports success but left no Snapshot of " + text.Quote(missing[0]) + "; compare spec.backup.k8up.paths with the paths of the namespace's Snapshots"
	case len(proof.Snapshots) == 0:
		message = "K8up reports success but left no Snapshot; check that it finds the volumes, and that it syncs Snapshots"
	case len(missing) > 0:
		message = "K8up reports success but left no Snapshot of " + text.Quote(missing[0]) +
			"; check that K8up backs that up or, if it is not this instance's, list the instance's own in spec.backup.k8up.paths"
	default:
		return Status{State: work.Succeeded, Proof: proof}
	}
	return unproven(s.Context, finished, message)
}

func holds(b *v1alpha1.Backup, path string) bool {
	return slices.ContainsFunc(b.Snapshots, func(taken v1alpha1.Snapshot) bool { return taken.Path == path })
}

func (s *K8up) missingFrom(b *v1alpha1.Backup, started time.Time) []string {
	return slices.DeleteFunc(s.expectedPaths(started), func(path string) bool { return holds(b, path) })
}

// expectedPaths are what a full backup holds. K8up skips a volume or a stopped pod without a word.
// Where the policy does not say what is the instance's, only all that the namespace has is sure to include it.
func (s *K8up) expectedPaths(started time.Time) []string {
	if len(s.paths) > 0 {
		return slices.Clone(s.paths)
	}
	var paths []string
	for _, c := range s.claims {
		paths = append(paths, claimsAt+c.name)
	}
	for _, snap := range s.snapshots {
		if !strings.HasPrefix(snap.Path, claimsAt) && snap.date.Before(started) && started.Sub(snap.date) <= usualPathsWithin {
			paths = append(paths, snap.Path)
		}
	}
	return paths
}

// alike tells whether a Backup covers what ours would, in the same repository.
func (s *K8up) alike(object *cluster.Object) bool {
	spec, _ := object.Object["spec"].(map[string]any)
	sameRepository := reflect.DeepEqual(spec["backend"], s.spec["backend"]) || repositoryOf(spec) != "" && repositoryOf(spec) == repositoryOf(s.spec)
	return sameRepository && reflect.DeepEqual(spec["labelSelectors"], s.spec["labelSelectors"])
}

// intact tells whether all the Snapshots of a backup are still in the repository.
func (s *K8up) intact(b *v1alpha1.Backup) bool {
	return len(b.Snapshots) > 0 && !slices.ContainsFunc(b.Snapshots, func(taken v1alpha1.Snapshot) bool {
		return !slices.ContainsFunc(s.snapshots, func(snap snapshot) bool { return snap.ID == taken.ID })
	})
}

// Reusable implements Backend. The Schedule's own backups count too.
func (s *K8up) Reusable(last *v1alpha1.Backup, since time.Time) (*v1alpha1.Backup, error) {
	var best *v1alpha1.Backup
	// The instance may have gained a volume since the last one.
	if recent(last, s.namespace, since) && s.intact(last) && len(s.missingFrom(last, last.FinishedAt.Time)) == 0 {
		best = last
	}
	for _, object := range s.backups {
		if !s.alike(object) || foreign(object, s.item) != nil {
			continue
		}
		if proof := s.statusOf(object).Proof; recent(proof, s.namespace, since) && (best == nil || best.FinishedAt.Before(proof.FinishedAt)) {
			best = proof
		}
	}
	return best, nil
}

// Owned implements Backend.
func (s *K8up) Owned(name string, known *v1alpha1.Backup) (*v1alpha1.Backup, error) {
	if len(s.paths) == 0 {
		return nil, errors.New("spec.backup.k8up.paths lists no volume of it")
	}
	if known != nil && known.Namespace == s.namespace {
		// A backup of a whole namespace may hold other instances' volumes.
		own := known.DeepCopy()
		own.Snapshots = slices.DeleteFunc(own.Snapshots, func(taken v1alpha1.Snapshot) bool { return !slices.Contains(s.paths, taken.Path) })
		if len(own.Snapshots) < len(s.paths) || !s.intact(own) {
			return nil, fmt.Errorf("the repository no longer has a Snapshot of backup %s for each of spec.backup.k8up.paths", name)
		}
		return own, nil
	}
	object := s.backup(name)
	if object == nil {
		return nil, fmt.Errorf("backup %s is not one of %s: neither its record nor namespace %s has it", name, s.item.Key(), s.namespace)
	}
	if err := foreign(object, s.item); err != nil {
		return nil, err
	}
	if !s.alike(object) {
		return nil, fmt.Errorf("backup %s is not one of %s: it differs from the Schedule in its repository or its selectors", name, s.item.Key())
	}
	seen := s.statusOf(object)
	if seen.Proof == nil {
		return nil, fmt.Errorf("backup %s is not proven: %s", name, cmp.Or(seen.Message, "it is still running"))
	}
	return seen.Proof, nil
}

// K8upRestoreCRD names the definition of K8upRestore.
const K8upRestoreCRD = "restores.k8up.io"

// RestoreSpec is that of a Restore which makes a volume equal to one exact snapshot.
func (s *K8up) RestoreSpec(snapshotID, claim string) map[string]any {
	spec := map[string]any{
		"snapshot":      snapshotID,
		"delete":        true,
		"restoreMethod": map[string]any{"folder": map[string]any{"claimName": claim}},
	}
	for _, key := range []string{"backend", "podSecurityContext", "podConfigRef", "resources", "volumes", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"} {
		if value := s.spec[key]; value != nil {
			spec[key] = value
		}
	}
	return spec
}

// CheckRestoreCRD refuses a K8up that would reject RestoreSpec. Helm never upgrades K8up's CRDs, so they may be older than its operator.
func CheckRestoreCRD(crd *cluster.Object) error {
	versions, _ := cluster.Field(crd, "spec", "versions").([]any)
	for _, entry := range versions {
		fields, _ := entry.(map[string]any)
		version := &cluster.Object{Object: fields}
		declared, _ := cluster.Field(version, "schema", "openAPIV3Schema", "properties", "spec", "properties").(map[string]any)
		if cluster.String(version, "name") == cluster.GVK(policy.K8upRestore).Version && declared != nil && declared["delete"] == nil {
			return errors.New("the CRD " + K8upRestoreCRD + " has no field spec.delete, which a restore needs; " +
				"install K8up v2.14.0 or later, and apply its CRDs too, because Helm does not upgrade them")
		}
	}
	return nil
}

// Volumes maps the claims in a K8up backup to their snapshots.
func Volumes(b v1alpha1.Backup) map[string]string {
	claims := map[string]string{}
	for _, snapshot := range b.Snapshots {
		if claim, ok := strings.CutPrefix(snapshot.Path, claimsAt); ok && len(validation.IsDNS1123Subdomain(claim)) == 0 {
			claims[claim] = snapshot.ID
		}
	}
	return claims
}
