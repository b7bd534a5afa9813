package policy

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Written field is one that a policy's runs write.
type Written struct {
	Path FieldPath
	// At is where the policy names it.
	At string
	// OnHolder is true of a version on a related object. ByTask is true of a field that several tasks may share.
	OnHolder, ByTask bool
}

// WrittenBy needs no valid spec, and leaves out the paths that cannot be read.
func WrittenBy(spec v1alpha1.PolicySpec) (fields []Written) {
	add := func(typed string, field Written) {
		if path, err := ParseFieldPath(typed); err == nil {
			field.Path = path
			fields = append(fields, field)
		}
	}
	if v := spec.Version; v != nil {
		add(v.FieldPath, Written{At: "spec.version.fieldPath", OnHolder: v.Object != ""})
	}
	for i, setting := range spec.Settings {
		add(setting.FieldPath, Written{At: index("spec.settings", i) + ".fieldPath"})
	}
	for i, task := range spec.Tasks {
		if task.Set != nil {
			add(task.Set.FieldPath, Written{At: index("spec.tasks", i) + ".set.fieldPath", ByTask: true})
		}
	}
	return fields
}

// Overlaps is true of the same field, and of two of which one is a part of the other.
func (w Written) Overlaps(other Written) bool {
	shared := min(len(w.Path), len(other.Path))
	return w.OnHolder == other.OnHolder && slices.Equal(w.Path[:shared], other.Path[:shared])
}

// apart refuses two writers of one field, because each would undo the other's work.
func (f *faults) apart(fields []Written) {
	for i, field := range fields {
		for _, earlier := range fields[:i] {
			if field.Overlaps(earlier) && (!field.ByTask || !earlier.ByTask) {
				f.add(field.At, "overlaps "+earlier.At+"; give each its own field")
			}
		}
	}
}
