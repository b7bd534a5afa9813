package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/prune"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (a steerer) pruneCommand() *cobra.Command {
	var keep int
	var olderThan string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune POLICY",
		Short: "Delete old backups that the functions took",
		Long: `Prune never deletes another's backup, one that a run uses, an instance's newest, or the one from before its last change.
It also keeps those from before the last upgrade of the version and of the revision, however many runs have followed.

It counts and deletes only the backups that the functions took, whose names begin with backup-. It leaves the objects of
hooks, smoke tests, rehearsals and restores alone, even if they are of the same kind.`,
		Example: `  kubectl maintenance prune postgresql --dry-run
  kubectl maintenance prune postgresql --keep 5 --older-than 90d`,
		Args: args(1, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			age, err := schedule.ParseDuration(olderThan)
			if err != nil {
				return fmt.Errorf("--older-than: %w", err)
			}
			if keep < 1 {
				return errors.New("--keep must be at least 1")
			}
			k, err := a.connect()
			if err != nil {
				return err
			}
			retention := prune.Retention{Keep: keep, Before: time.Now().Add(-age)}
			return k.prune(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), given[0], retention, dryRun)
		},
	}
	cmd.Flags().IntVar(&keep, "keep", 3, "Successful backups to keep of each instance")
	cmd.Flags().StringVar(&olderThan, "older-than", "30d", "Keep all that are younger")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "List them, and delete nothing")
	return cmd
}

func (k *kube) prune(ctx context.Context, out, warnings io.Writer, name string, retention prune.Retention, dryRun bool) error {
	pol, err := k.policy(ctx, name)
	if err != nil {
		return err
	}
	t, ok := pol.BackupType()
	switch {
	case !ok:
		return fmt.Errorf("policy %s takes no backups", name)
	case pol.Spec.Backup.Velero != nil:
		return errors.New("a deleted Velero Backup comes back from object storage; Velero prunes its own after spec.backup.velero.ttl")
	}
	backups, errBackups := k.list(ctx, t, ofPolicy(name))
	records, errRecords := listAs[v1alpha1.MaintenanceRecord](ctx, k, cluster.Record, ofPolicy(name))
	if err := cmp.Or(errBackups, errRecords); err != nil {
		return err
	}
	backups = slices.DeleteFunc(backups, func(o *cluster.Object) bool { return !prune.IsOurs(o) })
	inventory := prune.Inventory{Backups: backups, Records: records, Now: time.Now()}
	if prune.ReadsInstance(pol.Backup) {
		// There is no selector, because an instance that has left the policy still has its backups.
		if inventory.Instances, err = k.list(ctx, pol.Spec.Instances.TypeRef, metav1.ListOptions{}); err != nil && !errors.Is(err, errNoKind) {
			return err
		}
	}
	prunable, unjudged := prune.Prunable(pol.Backup, inventory, retention)
	for _, err := range unjudged {
		say(warnings, "warning: %s", err)
	}
	verb := "deleted"
	options := metav1.DeleteOptions{}
	if dryRun {
		verb, options.DryRun = "would be deleted", []string{metav1.DryRunAll}
	}
	for _, object := range prunable {
		resource, err := k.resource(t, object.GetNamespace())
		if err != nil {
			return err
		}
		key := names.Key(object.GetNamespace(), object.GetName())
		options.Preconditions = metav1.NewUIDPreconditions(string(object.GetUID()))
		if err := resource.Delete(ctx, object.GetName(), options); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("cannot delete %s %s: %w", t.Kind, key, err)
		}
		say(out, "%s %s %s", t.Kind, key, verb)
	}
	say(out, "%d of %s %s", len(prunable), text.Count(len(backups), "backup"), verb)
	if slices.ContainsFunc(prunable, leavesSnapshots) {
		say(out, "Deleting a Backup deletes its VolumeSnapshots only if its Cluster had spec.backup.volumeSnapshot.snapshotOwnerReference: backup. "+
			"Otherwise, delete them yourself.")
	}
	return nil
}

// leavesSnapshots is true of a CloudNativePG Backup whose VolumeSnapshots have no owner by default.
func leavesSnapshots(backup *cluster.Object) bool {
	return backup.GroupVersionKind().Group == "postgresql.cnpg.io" && cluster.String(backup, "spec", "method") == "volumeSnapshot"
}
