package backup

import (
	"cmp"
	"fmt"

	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// OpenToBackUp is Open, but fails if a new backup could not be taken or would not restore. Older backups may still be good.
func OpenToBackUp(c task.Context, item *plan.Item, instance *cluster.Object) (Backend, error) {
	backend, err := Open(c, item, instance)
	if s, ok := backend.(*custom); ok && err == nil && s.backend.Database != nil {
		err = s.readDatabase()
	}
	return backend, err
}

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
