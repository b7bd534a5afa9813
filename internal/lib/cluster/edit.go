package cluster

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LastEdit is when an object was last written, apart from its status subresource. It is zero without managedFields.
func LastEdit(o metav1.Object) (last time.Time) {
	for _, entry := range o.GetManagedFields() {
		if entry.Subresource != "status" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.UTC()
		}
	}
	return last
}
