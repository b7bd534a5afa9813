package backup

import (
	"cmp"
	"fmt"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A custom is a backend that a template and a few tests describe.
type custom struct {
	work.Context
	backend   *policy.Custom
	item      *plan.Item
	vars      expr.Vars
	namespace string
	// image has written the data. It is known only where the backend names a database.
	image string
}

func (s *custom) Type() v1alpha1.TypeRef  { return s.backend.Type }
func (s *custom) Namespace() string       { return s.namespace }
func (s *custom) Spec() (any, error)      { return s.backend.Spec.Render(s.vars) }
func (*custom) MayHaveRun(time.Time) bool { return false }

func (s *custom) Get(name string) (*cluster.Object, error) {
	return s.Reader.Get(s.backend.Type, s.namespace, name)
}

func (s *custom) StatusOf(object *cluster.Object) (Status, error) {
	state, message, words := work.Judge(s.backend.Work, s.vars, object)
	if state != work.Succeeded {
		return Status{State: state, Message: message, Words: words}, nil
	}
	finished := object.GetCreationTimestamp().Time
	if s.backend.FinishedAt != nil {
		// The creation time is earlier, so falling back on it can only make a backup seem older.
		if at, err := s.backend.FinishedAt.Time(s.vars.With(expr.Resource, object.Object)); err == nil {
			finished = at.Truncate(time.Second)
		}
	}
	return Status{State: state, Proof: proofOf(object, s.namespace, finished)}, nil
}

func (s *custom) Reusable(last *v1alpha1.Backup, since time.Time) (*v1alpha1.Backup, error) {
	return stillProven(s, last, since)
}

// stillProven judges the record's last backup anew, if that is recent enough.
func stillProven(s Backend, last *v1alpha1.Backup, since time.Time) (*v1alpha1.Backup, error) {
	if !recent(last, s.Namespace(), since) {
		return nil, nil //nolint:nilnil // None to reuse.
	}
	object, err := s.Get(last.Name)
	if object == nil {
		return nil, err
	}
	status, err := s.StatusOf(object)
	return status.Proof, err
}

func recent(b *v1alpha1.Backup, namespace string, since time.Time) bool {
	return b != nil && b.Namespace == namespace && b.FinishedAt != nil && !b.FinishedAt.Time.Before(since)
}

func (s *custom) Owned(name string, _ *v1alpha1.Backup) (*v1alpha1.Backup, error) {
	object, err := s.Reader.Get(s.backend.Type, s.namespace, name)
	if object == nil {
		return nil, cmp.Or(err, fmt.Errorf("there is no %s %s", s.backend.Type.Kind, names.Key(s.namespace, name)))
	}
	if err := foreign(object, s.item); err != nil {
		return nil, err
	}
	if object.GetLabels()[v1alpha1.LabelInstanceUID] == "" {
		// Someone else's backup is this instance's if it asks for all that ours would.
		spec, err := s.Spec()
		if err != nil {
			return nil, err
		}
		if !within(spec, object.Object["spec"]) {
			return nil, fmt.Errorf("backup %s is not one of %s: its spec differs from the policy's template", name, s.item.Key())
		}
	}
	seen, err := s.StatusOf(object)
	if err != nil {
		return nil, err
	}
	if seen.Proof == nil {
		return nil, fmt.Errorf("backup %s has not succeeded: %s", name, cmp.Or(seen.Message, "it is still running"))
	}
	return seen.Proof, nil
}

// foreign refuses a backup that we took of another instance. A namesake that was created anew may have it.
func foreign(object *cluster.Object, item *plan.Item) error {
	if of := object.GetAnnotations()[v1alpha1.AnnotationInstance]; of != "" && of != item.Key() {
		if namespace, _ := names.Split(of); namespace == "" || namespace != item.Namespace {
			return fmt.Errorf("backup %s belongs to another instance than %s; its annotation %s says which", object.GetName(), item.Key(), v1alpha1.AnnotationInstance)
		}
		return fmt.Errorf("backup %s belongs to %s, not to %s", object.GetName(), text.Quote(of), item.Key())
	}
	return nil
}

// within tells whether every field of part is in whole.
func within(part, whole any) bool {
	fields, isMap := part.(map[string]any)
	if !isMap {
		return plan.Fingerprint(part) == plan.Fingerprint(whole)
	}
	others, _ := whole.(map[string]any)
	for key, value := range fields {
		if !within(value, others[key]) {
			return false
		}
	}
	return true
}

// readDatabase fails if a new backup could not be taken, or would not restore.
func (s *custom) readDatabase() error {
	database := s.backend.Database
	name, err := database.Name.String(s.vars)
	if err != nil {
		return err
	}
	label := database.Type.Kind + " " + text.Quote(names.Key(s.namespace, name))
	original, err := s.Reader.Get(database.Type, s.namespace, name)
	if original == nil {
		return cmp.Or(err, fmt.Errorf("there is no %s to back up; mend spec.backup in the policy", label))
	}
	vars := s.vars.With(expr.Original, original.Object)
	why, err := database.Unfit.String(vars)
	if why != "" {
		return fmt.Errorf("%s cannot have a backup that restores: %s", label, text.Redact(why))
	} else if err != nil {
		return err
	}
	s.image, err = database.Image.String(vars)
	return err
}
