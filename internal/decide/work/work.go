// Package work makes the objects that do work for a run: backups, restores and Jobs.
package work

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Context is what the steps that create objects work with.
type Context struct {
	Plan   *plan.Plan
	Policy *policy.Policy
	Reader cluster.Reader
}

// Instance is the whole object behind an item. It is nil if it has just gone.
func (c Context) Instance(item *plan.Item) (*cluster.Object, error) {
	instance, err := c.Reader.Get(c.Policy.Spec.Instances.TypeRef, item.Namespace, item.Name)
	if err != nil || instance == nil || instance.GetUID() != item.UID {
		return nil, err
	}
	return instance, nil
}

// Vars are the CEL variables for an instance.
func (c Context) Vars(instance *cluster.Object) expr.Vars {
	return expr.Vars{expr.Instance: instance.Object, expr.Now: c.Plan.Now}
}

// Namespace evaluates where an object goes. Without an expression it is unset.
func Namespace(program *expr.Program, vars expr.Vars, unset string) (string, error) {
	namespace, err := program.String(vars)
	switch {
	case err != nil:
		return "", err
	case program == nil && unset == "":
		return "", errors.New("the instance is cluster-scoped, so the policy must give the backend a namespace")
	case program == nil:
		return unset, nil
	case len(validation.IsDNS1123Label(namespace)) > 0:
		return "", fmt.Errorf("the policy's namespace expression gives %s, which is not a namespace's name", text.Quote(namespace))
	}
	return namespace, nil
}

// A State is how far an object has come.
type State int

// The states.
const (
	Running State = iota
	Succeeded
	Failed
	// Vanished is an object that has existed and is gone. It is not made again.
	Vanished
)

// SeeExplain ends a message that leaves out a controller's words.
const SeeExplain = "; explain shows what its controller says"

// Judge applies the policy's tests to an object. Failure wins, and a test that cannot be evaluated yet is not met.
// Words are what the policy's message has read from the object. They may hold a secret, so message has only the object's phase.
func Judge(t policy.Work, vars expr.Vars, object *cluster.Object) (state State, message, words string) {
	vars = vars.With(expr.Resource, object.Object)
	words, _ = t.Message.String(vars)
	phase := cluster.String(object, "status", "phase")
	if words == phase || !t.Message.Reads(expr.Resource) {
		message, words = text.Redact(words), ""
	} else if words != "" {
		message = text.Redact(phase)
	}
	if failed, _ := t.Failed.Bool(vars); failed {
		return Failed, Pointing(cmp.Or(message, "its backend says that it failed"), words), words
	}
	succeeded, err := t.Succeeded.Bool(vars)
	switch {
	case succeeded && object.GetDeletionTimestamp() == nil:
		return Succeeded, "", ""
	case words != "":
		message = cmp.Or(message, "it is not ready") + SeeExplain + " once its time is up"
	case err != nil:
		message = cmp.Or(message, err.Error())
	}
	return Running, message, words
}

// Pointing adds to a message where a controller's words are, if there are any.
func Pointing(message, words string) string {
	if words == "" {
		return message
	}
	return message + SeeExplain
}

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

// Progress is what a record must remember of an object between two Operations.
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
