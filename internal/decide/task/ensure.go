package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// maxBytes keeps a template from filling the response.
	maxBytes = 64 << 10
	// resendAfter gives a cache time to show a new object, so that its create is not sent twice.
	resendAfter = 5 * time.Second
)

// A Spec describes an object to create once and follow.
type Spec struct {
	Type            v1alpha1.TypeRef
	Namespace, Name string
	// Render fills in the new object, which has its name and our labels already.
	Render func(*cluster.Object) error
	// Judge reads the state of the object, and a message about it.
	Judge func(*cluster.Object) (State, string, error)
	// Get is set by a caller that has read the object already.
	Get func() (*cluster.Object, error)
	// MayHaveRun is set where the object of a create may have come and gone unseen.
	MayHaveRun func(sent time.Time) bool
}

// Progress is what a record must remember of a task between two Operations.
type Progress struct {
	// SentAt is when the object was first asked for.
	SentAt *metav1.Time
	// Seen is true once the object has existed.
	Seen bool
}

// Ensure creates an object once, and follows it. The create is sent again until the object is seen, because it may not have landed.
// An error is cluster.ErrPending, or says why the object cannot be created.
func Ensure(c Context, item *plan.Item, spec Spec, progress *Progress) (State, string, error) {
	if spec.Get == nil {
		spec.Get = func() (*cluster.Object, error) { return c.Reader.Get(spec.Type, spec.Namespace, spec.Name) }
	}
	object, err := spec.Get()
	justSent := progress.SentAt != nil && c.Plan.Now.Sub(progress.SentAt.Time) < resendAfter
	failed, rejected := c.Plan.Ledger.Rejection(ledger.Key(spec.Type.Kind, spec.Namespace, spec.Name), c.Plan.Now)
	switch {
	case err != nil:
		return Running, "", err
	case object != nil:
		progress.Seen = true
		return spec.Judge(object)
	case progress.Seen && !justSent:
		return Vanished, "", nil
	case spec.MayHaveRun != nil && progress.SentAt != nil && !justSent && spec.MayHaveRun(progress.SentAt.Time):
		return Vanished, "", nil
	case rejected:
		return Running, "", fmt.Errorf("cannot create %s %s: %s", spec.Type.Kind, names.Key(spec.Namespace, spec.Name), failed.Message)
	case justSent:
		return Running, "", nil
	}
	return Running, "", c.create(item, spec, progress)
}

// create gives the object no owner, so that deleting an instance or a policy never deletes a backup.
func (c Context) create(item *plan.Item, spec Spec, progress *Progress) error {
	o := cluster.Create(spec.Type, spec.Namespace, spec.Name)
	o.SetLabels(map[string]string{v1alpha1.LabelPolicy: c.Policy.Name, v1alpha1.LabelInstanceUID: string(item.UID)})
	o.SetAnnotations(map[string]string{v1alpha1.AnnotationInstance: item.Key()})
	if err := spec.Render(o); err != nil {
		return err
	}
	if encoded, err := json.Marshal(o.Object["spec"]); err != nil || len(encoded) > maxBytes {
		return fmt.Errorf("the spec of %s %s is larger than 64 KiB", spec.Type.Kind, spec.Name)
	}
	item.Writes, progress.SentAt = append(item.Writes, o), cmp.Or(progress.SentAt, c.Plan.Time())
	return nil
}
