package run

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// AdmitRestore checks a new restore against the backend, and stores the backup that it means.
// CRDs has the definition of K8up's Restore, where that is the backend.
func AdmitRestore(c work.Context, crds iter.Seq[*cluster.Object]) error {
	request, ok := request.Own(c.Plan, c.Policy)
	if !ok || !c.Plan.Admitted || request.Spec.Restore == nil {
		return nil
	}
	at := slices.IndexFunc(c.Plan.Items, func(item *plan.Item) bool { return item.Record.Requests[request.By()] != nil })
	if at < 0 {
		return errors.New("request.instances: the policy has no such instance")
	}
	source, err := resolve(c, c.Plan.Items[at], request)
	for crd := range crds {
		err = cmp.Or(err, backup.CheckRestoreCRD(crd))
	}
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", c.Plan.Items[at].Key(), err)
	}
	request.Stored.Source = source
	return nil
}

func resolve(c work.Context, item *plan.Item, request request.Live) (*v1alpha1.Backup, error) {
	b, spec := c.Policy.Backup, request.Spec.Restore
	known, name := item.Record.Requests[request.By()].Backup, strings.TrimSpace(spec.Backup)
	unnamed, newer := name == "", item.Record.Requests[request.By()].Newer
	if unnamed && known != nil {
		name = known.Name
	}
	switch hold := item.StartHold(plan.Order{Kind: v1alpha1.RunRestore, Skip: request.Skip}); {
	case c.Policy.CannotRestore() != "":
		return nil, errors.New(c.Policy.CannotRestore())
	case b.K8up != nil && strings.TrimSpace(spec.Confirm) != item.Name:
		return nil, fmt.Errorf("this overwrites its data; confirm with the instance's name, %q, in request.restore.confirm (--confirm)", item.Name)
	case hold != nil:
		return nil, errors.New("it is suspended or held: " + hold.Message)
	case unnamed && item.Status.Run != nil && item.Status.Run.Kind == v1alpha1.RunUpgrade:
		return nil, errors.New("an upgrade is in flight, so it is not clear which backup is meant; name one in request.restore.backup (--backup)")
	case unnamed && item.Status.Run != nil && plan.IsUpkeep(item.Status.Run.To):
		return nil, fmt.Errorf("%s is in flight, so it is not clear which backup is meant; name one in request.restore.backup (--backup)",
			plan.Subject(item.Status.Run.To))
	case unnamed && newer != "":
		return nil, fmt.Errorf("its last change was no upgrade, so it is not clear which backup is meant; "+
			"name one in request.restore.backup, such as that from before its last settings or task (--backup %s)", newer)
	case name == "":
		return nil, errors.New("its last upgrade took no backup; name one in request.restore.backup (--backup)")
	}
	instance, err := c.Instance(item)
	if instance == nil {
		return nil, cmp.Or(err, errors.New("it no longer exists"))
	}
	backend, err := backup.Open(c, item, instance)
	if err != nil {
		return nil, err
	}
	source, err := backend.Owned(name, known)
	if err == nil {
		err = checkSource(c, instance, source)
	}
	if mismatch := item.VersionMismatch(source); err == nil && mismatch != "" && unnamed {
		err = fmt.Errorf("%s; to restore it all the same, name it in request.restore.backup (--backup %s)", mismatch, name)
	}
	return source, err
}

// checkSource refuses a backup that the policy's backend could not restore.
func checkSource(c work.Context, instance *cluster.Object, source *v1alpha1.Backup) error {
	switch k8up := c.Policy.Backup.K8up; {
	case k8up == nil:
		_, err := templateVars(c, instance, *source)
		return err
	case len(backup.Volumes(*source)) == 0:
		return fmt.Errorf("backup %s holds only dumps, which K8up cannot load into a service", source.Name)
	case cluster.Field(instance, k8up.Stop.Field...) == nil:
		return fmt.Errorf("%s is not set, so it could not be put back after the stop; set it", k8up.Stop.Field)
	}
	return nil
}
