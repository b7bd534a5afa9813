package backup

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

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
