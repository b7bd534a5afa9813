package policy

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// object is a part of a preset's template.
type object = map[string]any

// A preset is the custom backend that a built-in one stands for.
type preset struct {
	*v1alpha1.CustomBackup
	// database is nil where nothing is read before a backup.
	database *Database
	// velero is nil where the backup's own status proves it.
	velero *Velero
	// noRestore says why there is no Restore, and what to do instead.
	noRestore string
}

// expand turns a backend other than K8up into a preset, and names its field.
func (f backupCompiler) expand(b *v1alpha1.BackupPolicy) (field string, _ preset) {
	const at = "spec.backup."
	switch {
	case b.Velero != nil:
		return at + "velero", f.velero(at+"velero", b.Velero)
	case b.CloudNativePG != nil:
		return at + "cloudNativePG", f.cloudNativePG(at+"cloudNativePG", b.CloudNativePG)
	case b.StackGres != nil:
		return at + "stackGres", preset{CustomBackup: f.stackGres(at+"stackGres", b.StackGres)}
	case b.VolumeSnapshot != nil:
		return at + "volumeSnapshot", preset{CustomBackup: f.volumeSnapshot(at+"volumeSnapshot", b.VolumeSnapshot)}
	}
	return at + "custom", preset{CustomBackup: b.Custom, noRestore: "the policy's backend has no restore; describe one in spec.backup.custom.restore"}
}

// statusPhase reads the phase of a backend's object.
const statusPhase = "resource.?status.phase.orValue('')"

func hole(e v1alpha1.Expression) string { return "${" + string(e) + "}" }

// copied is a template that takes these fields from the original's spec, where it has them.
func copied(fields ...string) object {
	out := object{}
	for _, field := range fields {
		out[field] = "${original.spec.?" + field + "}"
	}
	return out
}

// onlyIf is a template's field that is left out unless test is true.
func onlyIf(test, value string) string {
	return fmt.Sprintf("${%s ? optional.of(%s) : optional.none()}", test, value)
}

// An objection is a test, and the CEL for what to say if it is true.
type objection struct{ test, says string }

// firstObjection gives what the first true objection says, or an empty text.
func firstObjection(objections ...objection) v1alpha1.Expression {
	var out strings.Builder
	for _, o := range objections {
		fmt.Fprintf(&out, "%s ? %s : ", o.test, o.says)
	}
	return v1alpha1.Expression(out.String() + "''")
}

func conditionTrue(conditionType string) v1alpha1.Expression {
	return v1alpha1.Expression("resource.?status.conditions.orValue([]).exists(c, c.type == '" + conditionType + "' && c.status == 'True')")
}

func raw(template object) runtime.RawExtension {
	data, _ := json.Marshal(template) //nolint:errchkjson // Strings, numbers and maps of them always encode.
	return runtime.RawExtension{Raw: data}
}
