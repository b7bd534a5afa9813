// Package prune says which of our backups may be deleted.
package prune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// namePrefix is the purpose under which a run names its backups.
const namePrefix = "backup"

// Retention says which of our backups stay.
type Retention struct {
	// Keep is the number of successful backups to keep of each instance.
	Keep int
	// Before is the time from which all are kept.
	Before time.Time
}

// An Inventory is what the cluster holds of a policy at one time.
type Inventory struct {
	Backups []*cluster.Object
	Records []*v1alpha1.MaintenanceRecord
	// Instances are needed only if ReadsInstance is true.
	Instances []*cluster.Object
	Now       time.Time
}

// ReadsInstance tells whether a backend's tests of a backup read the instance.
func ReadsInstance(b *policy.Backup) bool {
	return b.Custom != nil && (b.Custom.Succeeded.Reads(expr.Instance) || b.Custom.Failed.Reads(expr.Instance))
}

// IsOurs tells a backup that we took from the other objects of its kind that have the policy's label:
// those of hooks, smoke tests, timers and restores, and those onto which someone has copied that label.
func IsOurs(object *cluster.Object) bool {
	return object.GetAnnotations()[v1alpha1.AnnotationInstance] != "" && strings.HasPrefix(object.GetName(), namePrefix+"-")
}

// Prunable lists the backups that neither the retention nor a record needs, the newest first.
// A backup whose tests cannot be evaluated is kept, and has an error in unjudged.
func Prunable(b *policy.Backup, in Inventory, r Retention) (prunable []*cluster.Object, unjudged []error) {
	needed := map[string]bool{}
	for _, record := range in.Records {
		for _, taken := range neededBy(record.Status) {
			if taken != nil {
				needed[names.Key(taken.Namespace, taken.Name)] = true
			}
		}
	}
	instances := map[string]*cluster.Object{}
	for _, instance := range in.Instances {
		instances[names.Key(instance.GetNamespace(), instance.GetName())] = instance
	}
	kept := map[string]int{}
	newestFirst := slices.SortedStableFunc(slices.Values(in.Backups), func(a, b *cluster.Object) int {
		return b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time)
	})
	for _, object := range newestFirst {
		key, instance := names.Key(object.GetNamespace(), object.GetName()), object.GetAnnotations()[v1alpha1.AnnotationInstance]
		if !IsOurs(object) {
			continue
		}
		switch state, err := stateOf(b, object, instances[instance], in.Now); {
		case err != nil:
			unjudged = append(unjudged, fmt.Errorf("%s %s of %s is kept: %w", object.GetKind(), key, text.Quote(instance), err))
		case state != work.Failed && kept[instance] < r.Keep:
			if state == work.Succeeded {
				kept[instance]++
			}
		case !needed[key] && object.GetCreationTimestamp().Time.Before(r.Before):
			prunable = append(prunable, object)
		}
	}
	return prunable, unjudged
}

// neededBy are the backups that a run or a rehearsal uses, or that a restore would.
func neededBy(s v1alpha1.RecordStatus) []*v1alpha1.Backup {
	needed := []*v1alpha1.Backup{s.LastBackup}
	if run := s.Run; run != nil {
		needed = append(needed, run.Backup)
		if run.Restore != nil {
			needed = append(needed, &run.Restore.Source)
		}
	}
	if s.Rehearsal != nil {
		needed = append(needed, s.Rehearsal.Run.Backup)
	}
	if s.LastChange != nil {
		needed = append(needed, s.LastChange.Backup)
	}
	// The version and the revision are rolled back each on its own.
	runs := plan.PastRuns(&s)
	for _, changes := range []func(v1alpha1.Values) bool{
		func(to v1alpha1.Values) bool { return to.Version != "" },
		func(to v1alpha1.Values) bool { return to.Revision != "" },
	} {
		if at := slices.IndexFunc(runs, func(run v1alpha1.PastRun) bool {
			return run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil && !run.Unchanged() && changes(run.To)
		}); at >= 0 {
			needed = append(needed, runs[at].Backup)
		}
	}
	// The last change of settings, and each task, may turn out to have done harm.
	seen := map[plan.Goal]bool{}
	for _, run := range runs {
		if goal := plan.GoalOf(run.To); plan.IsUpkeep(run.To) && run.WrittenAt != nil && !seen[goal] {
			needed, seen[goal] = append(needed, run.Backup), true
		}
	}
	return needed
}

// stateOf judges a backup as a run does. Instance is nil if it is gone.
func stateOf(b *policy.Backup, object, instance *cluster.Object, now time.Time) (work.State, error) {
	if b.K8up != nil {
		status, _ := backup.K8upState(object)
		return status.State, nil
	}
	vars := expr.Vars{expr.Now: now, expr.Resource: object.Object}
	if instance != nil {
		vars[expr.Instance] = instance.Object
	}
	state, _, _ := work.Judge(b.Custom.Work, vars, object)
	_, errSucceeded := b.Custom.Succeeded.Bool(vars)
	_, errFailed := b.Custom.Failed.Bool(vars)
	switch {
	case state == work.Failed:
		return state, nil
	case instance == nil && errFailed != nil && b.Custom.Failed.Reads(expr.Instance):
		return state, fmt.Errorf("the instance is gone, and %w", errFailed)
	case instance == nil && errSucceeded != nil && b.Custom.Succeeded.Reads(expr.Instance):
		return state, fmt.Errorf("the instance is gone, and %w", errSucceeded)
	case state == work.Succeeded:
		// The test of failure may read a field that only a failed backup has. The run accepted such a backup too.
		return state, nil
	}
	return state, cmp.Or(errSucceeded, errFailed)
}
