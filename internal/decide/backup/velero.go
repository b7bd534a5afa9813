package backup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// LabelVeleroExclude keeps an object out of Velero's backups.
const LabelVeleroExclude = "velero.io/exclude-from-backup"

const fieldClaims = "spec.backup.velero.claims"

// A velero is its preset, and the claims that a backup must hold. Velero skips a volume and still says Completed.
type velero struct {
	*custom
	// needed are the instance's claims or, where the policy names none, the namespace's.
	needed []claim
	// savable is how many of the namespace's claims Velero should save.
	savable int
}

func openVelero(preset *custom, instance *cluster.Object) (*velero, error) {
	c, rules := preset.Context, preset.Policy.Backup.Velero
	namespace, err := work.Namespace(rules.Namespace, preset.vars, preset.item.Namespace)
	if err != nil {
		return nil, err
	}
	claims, errClaims := readClaims(c, namespace, excludedFromVelero)
	neighbours, errNeighbours := neighboursOf(c, preset.item, rules.Namespace, namespace)
	named, errNamed := rules.Claims.Strings(preset.vars)
	of, errOwner := readOwner(c, preset.item, instance)
	if err := cmp.Or(errClaims, errNeighbours, errOwner, errNamed); err != nil {
		return nil, err
	}
	savable := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.skipped != "" })
	s := &velero{custom: preset, savable: len(savable)}
	if rules.Claims == nil {
		s.needed = claims
		return s, checkWhole(of, claims, neighbours, namespace, fieldClaims)
	}
	for _, name := range named {
		at := slices.IndexFunc(claims, func(c claim) bool { return c.name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s names %s, but namespace %s has no such PersistentVolumeClaim", fieldClaims, text.Quote(name), namespace)
		} else if claims[at].skipped != "" {
			return nil, fmt.Errorf("its claim %s %s, so Velero would leave it out", text.Quote(name), claims[at].skipped)
		}
		s.needed = append(s.needed, claims[at])
	}
	return s, checkOwn(c, named, rules.Claims, neighbours, fieldClaims)
}

func excludedFromVelero(claim *cluster.Object) string {
	switch {
	case claim.GetLabels()[LabelVeleroExclude] == "true":
		return "has the label " + LabelVeleroExclude
	case claim.GetDeletionTimestamp() != nil:
		return "is being deleted"
	}
	return ""
}

func (s *velero) StatusOf(object *cluster.Object) (Status, error) {
	status, err := s.custom.StatusOf(object)
	if status.State == work.Failed && cluster.String(object, "status", "phase") == "Completed" {
		status.Message, status.Words = status.Words, "" // It is the preset that objects, in our own words.
	}
	if status.Proof == nil {
		return status, err
	}
	if !s.Policy.Backup.Velero.FileSystem {
		if why := s.lacksSnapshot(object); why != "" {
			return Status{State: work.Failed, Message: why}, nil
		}
		return status, nil
	}
	why, err := s.lacksFiles(object.GetName())
	if why != "" {
		return unproven(s.Context, status.Proof.FinishedAt.Time, why), nil
	} else if err != nil {
		return Status{}, err
	}
	return status, nil
}

// lacksSnapshot counts, because only the object store knows which volume a snapshot is of.
// So one claim is known to be saved only when all are.
func (s *velero) lacksSnapshot(object *cluster.Object) string {
	others := "csiVolumeSnapshots"
	// Without the data mover, the operations are the CSI snapshots over again, or those of other plugins.
	if cluster.Field(object, "spec", "snapshotMoveData") == true {
		others = "backupItemOperations"
	}
	count := func(state string) int {
		return int(cluster.Int(object, "status", "volumeSnapshots"+state) + cluster.Int(object, "status", others+state))
	}
	saved, attempted := count("Completed"), count("Attempted")
	if wanted := max(s.savable, attempted); saved < wanted {
		return fmt.Sprintf("Velero says Completed but saved %d of the namespace's %d volumes, and does not say which; "+
			"check its snapshot setup, or set %s and label the claims that need no snapshot %s=true", saved, wanted, fieldClaims, LabelVeleroExclude)
	}
	return ""
}

func (s *velero) lacksFiles(backup string) (string, error) {
	saved := sets.New[string]()
	if len(validation.IsValidLabelValue(backup)) == 0 {
		parts, err := s.Reader.List(policy.VeleroPodVolumeBackup, s.namespace, map[string]string{"velero.io/backup-name": backup})
		if err != nil {
			return "", err
		}
		for part := range parts {
			if cluster.String(part, "status", "phase") == "Completed" {
				saved.Insert(part.GetLabels()["velero.io/pvc-uid"])
			}
		}
	}
	for _, c := range s.needed {
		if !saved.Has(string(c.object.GetUID())) {
			return fmt.Sprintf("it has no completed PodVolumeBackup of the claim %s; check that a running pod mounts that and has it backed up, "+
				"or list the instance's own claims in %s", text.Quote(c.name), fieldClaims), nil
		}
	}
	return "", nil
}

func (s *velero) Reusable(last *v1alpha1.Backup, since time.Time) (*v1alpha1.Backup, error) {
	return stillProven(s, last, since)
}
