package work

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// labelTimer is "held" on the timer of a hook's object until that has a TTL.
	labelTimer, held = v1alpha1.Group + "/timer", "held"
	// keepHookObjects is how long they stay after their run.
	keepHookObjects = 7 * 24 * time.Hour
)

// HeldTimer is a Job to own a hook's object. It has no TTL until ReleaseTimers gives it one.
func (c Context) HeldTimer(namespace, name string) Spec {
	return Spec{Type: cluster.Job, Namespace: namespace, Name: name,
		Judge: func(*cluster.Object) (State, string, error) { return Running, "", nil },
		Render: func(job *cluster.Object) error {
			cluster.Set(job, held, "metadata", "labels", labelTimer)
			return cluster.SetTimer(job, c.Policy.TimerImage())
		}}
}

// ReleaseTimers starts the held timers of the instances that have neither a run nor a failure. The plan must have an item.
func (c Context) ReleaseTimers() error {
	timers, err := c.Reader.List(cluster.Job, "", map[string]string{v1alpha1.LabelPolicy: c.Policy.Name, labelTimer: held})
	for timer := range timers {
		key := timer.GetAnnotations()[v1alpha1.AnnotationInstance]
		// The timer of an instance that is gone rides with another's writes.
		item := c.Plan.Items[max(slices.IndexFunc(c.Plan.Items, func(item *plan.Item) bool { return item.Key() == key }), 0)]
		if item.Untouched || item.Key() == key && (item.Changing() || item.Status.Failure != nil) {
			continue
		}
		write := cluster.Update(cluster.Job, timer.GetNamespace(), timer.GetName(), timer.GetUID(), "")
		cluster.Set(write, "running", "metadata", "labels", labelTimer)
		cluster.SetTTL(write, timer.GetCreationTimestamp().Time, c.Plan.Now.Add(keepHookObjects))
		item.Writes = append(item.Writes, write)
	}
	return err
}

// ReleaseCopy brings the timer of a copy forward, once the stored record has no more use for it.
func (c Context) ReleaseCopy(existing plan.Copy) error {
	p := c.Plan
	at := slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.UID == existing.Of && item.Namespace == existing.Namespace })
	slot := p.Fleet.SlotOfCopy(existing)
	if at < 0 || p.Items[at].Untouched || p.Items[at].Copy != nil && p.Items[at].Copy.Name == existing.Name ||
		slot != nil && slot.EndedAt == nil {
		return nil
	}
	timer, err := c.Reader.Get(cluster.Job, existing.Namespace, existing.Name)
	if timer == nil {
		return err
	}
	item, until := p.Items[at], time.Time{}
	if slot == nil || !slot.MakesWay {
		until = item.Rehearsals().KeepCopyUntil(existing.Name, c.Policy.Rehearsal.KeepFailedFor)
	}
	write := cluster.Update(cluster.Job, existing.Namespace, existing.Name, timer.GetUID(), "")
	wanted := cluster.SetTTL(write, timer.GetCreationTimestamp().Time, until)
	if ttl, _ := strconv.ParseFloat(fmt.Sprint(cluster.Field(timer, "spec", "ttlSecondsAfterFinished")), 64); ttl > float64(wanted) {
		item.Writes = append(item.Writes, write)
	}
	return nil
}
