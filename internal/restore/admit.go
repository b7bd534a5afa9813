// Package restore brings back a backup, on request and never by itself.
package restore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/backup"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/requests"
	"github.com/function-maintenance/function-maintenance/internal/task"
)

// Admit checks a new restore against the backend, and stores the backup that it means.
func Admit(c task.Context) error {
	request, ok := requests.Own(c.Plan, c.Policy)
	if !ok || !c.Plan.Admitted || request.Spec.Restore == nil {
		return nil
	}
	at := slices.IndexFunc(c.Plan.Items, func(item *plan.Item) bool { return item.Record.Requests[request.By()] != nil })
	if at < 0 {
		return errors.New("request.instances: the policy has no such instance")
	}
	source, err := resolve(c, c.Plan.Items[at], request)
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", c.Plan.Items[at].Key(), err)
	}
	request.Stored.Source = source
	return nil
}

func resolve(c task.Context, item *plan.Item, request requests.Live) (*v1alpha1.Backup, error) {
	b, spec := c.Policy.Backup, request.Spec.Restore
	known, name := item.Record.Requests[request.By()].Backup, strings.TrimSpace(spec.Backup)
	if name == "" && known != nil {
		name = known.Name
	}
	switch hold := item.Objection(plan.Order{Kind: v1alpha1.RunRestore, Skip: request.Skip}); {
	case b == nil:
		return nil, errors.New("the policy has no backup")
	case b.K8up != nil && b.K8up.Stop == nil:
		return nil, errors.New("the policy does not say how to stop the service; set spec.backup.k8up.stop")
	case b.K8up != nil && strings.TrimSpace(spec.Confirm) != item.Name:
		return nil, fmt.Errorf("this overwrites its data; confirm with the instance's name, %q, in request.restore.confirm (--confirm)", item.Name)
	case b.Custom != nil && b.Custom.Restore == nil:
		return nil, errors.New("the policy's backend has no restore; describe one in spec.backup.custom.restore")
	case hold != nil:
		return nil, errors.New("it is suspended or held: " + hold.Message)
	case strings.TrimSpace(spec.Backup) == "" && item.Status.Run != nil && item.Status.Run.Kind == v1alpha1.RunUpgrade:
		return nil, errors.New("an upgrade is in flight, so it is not clear which backup is meant; name one in request.restore.backup (--backup), such as the record's status.run.backup")
	case name == "":
		return nil, errors.New("its last upgrade took no backup; name one in request.restore.backup (--backup)")
	}
	instance, err := c.Instance(item)
	if instance == nil {
		return nil, cmp.Or(err, errors.New("it no longer exists"))
	}
	site, err := backup.Open(c, item, instance)
	if err != nil {
		return nil, err
	}
	source, err := site.Owned(name, known)
	switch {
	case err != nil || b.K8up == nil:
		return source, err
	case len(volumes(*source)) == 0:
		return nil, fmt.Errorf("backup %s holds only dumps, which K8up cannot load into a service", name)
	case cluster.Field(instance, b.K8up.Stop.Field...) == nil:
		return nil, fmt.Errorf("%s is not set, so it could not be put back after the stop; set it", b.K8up.Stop.Field)
	}
	return source, nil
}

// volumes maps the claims in a K8up backup to their snapshots. K8up mounts each claim at /data/NAME.
func volumes(b v1alpha1.Backup) map[string]string {
	claims := map[string]string{}
	for _, snapshot := range b.Snapshots {
		if claim, ok := strings.CutPrefix(snapshot.Path, "/data/"); ok && len(validation.IsDNS1123Subdomain(claim)) == 0 {
			claims[claim] = snapshot.ID
		}
	}
	return claims
}
