// Package notifystep is the step Notify.
package notifystep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Step runs Notify.
type Step struct {
	Policies *policy.Cache
	Metrics  *metrics.Fleets
}

// Run sends the news that is due, and writes the outbox.
func (s Step) Run(ctx context.Context, c *step.Call, in *v1alpha1.Notify) error {
	if in.Policy == "" {
		return errors.New("the input of Notify: policy is required; name a MaintenancePolicy")
	}
	object, errPolicy := c.Fresh(v1alpha1.RequirementPolicy, cluster.Policy, in.Policy)
	fleet, errFleet := c.Fresh(v1alpha1.RequirementFleet, cluster.Fleet, in.Policy)
	stored, errOutbox := c.Fresh(v1alpha1.RequirementOutbox, cluster.Outbox, in.Policy)
	if err := cmp.Or(errPolicy, errFleet, errOutbox); err != nil {
		return err
	}
	pol, err := s.compile(object, in.Policy)
	if err != nil {
		return err
	}
	// Every call asks for the same objects. One that asked for less would be repeated, and send twice.
	round, err := readRound(c, pol, fleet)
	if err != nil {
		return err
	}

	outbox, write := &v1alpha1.MaintenanceOutbox{}, cluster.Create(cluster.Outbox, "", pol.Name)
	// The first round only queues: if the outbox cannot be written, every round would send the same again.
	if stored != nil {
		if outbox, err = cluster.As[v1alpha1.MaintenanceOutbox](stored); err != nil {
			return err
		}
		write = cluster.Update(cluster.Outbox, "", pol.Name, outbox.UID, outbox.ResourceVersion)
		round.Send = notify.Webhooks(c.Credentials(v1alpha1.CredentialsReceivers), c.Now)
	}
	s.Metrics.Notified(pol.Name, outbox.Status)
	before := plan.Fingerprint(outbox.Status)
	if round.Run(ctx, &outbox.Status); plan.Fingerprint(outbox.Status) == before {
		return nil
	}
	if err := cluster.SetJSON(write, "status", outbox.Status); err != nil {
		return err
	}
	return c.Desire(write)
}

func (s Step) compile(object *cluster.Object, name string) (*policy.Policy, error) {
	if object == nil {
		return nil, fmt.Errorf("there is no MaintenancePolicy %q; apply it, or delete its Operations", name)
	}
	stored, err := cluster.As[v1alpha1.MaintenancePolicy](object)
	if err != nil {
		return nil, err
	}
	pol, err := s.Policies.Compile(name, stored.Spec)
	if err != nil {
		return nil, fmt.Errorf("policy %s is invalid, so its news waits: %w", name, err)
	}
	return pol, nil
}

// piecesOf is a record's news, the oldest first.
func piecesOf(record *v1alpha1.RecordStatus, namespace, name string) (pieces []notify.Piece) {
	for _, news := range slices.Backward(record.News) {
		piece := notify.Piece{News: news, Namespace: namespace, Name: name}
		if news.RunID != "" {
			piece.Run, piece.CalledOff = runsOf(record, news.RunID)
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// runsOf finds a run, and those just before it that were called off without news. It copies them, so that the rest of the history can go.
func runsOf(record *v1alpha1.RecordStatus, id string) (ended *v1alpha1.PastRun, calledOff []v1alpha1.PastRun) {
	if backup := record.ScheduledBackup; backup != nil && backup.ID == id {
		return backup, nil
	}
	at := slices.IndexFunc(record.History, func(run v1alpha1.PastRun) bool { return run.ID == id })
	if at < 0 {
		return nil, nil
	}
	for _, run := range record.History[at+1:] {
		told := slices.ContainsFunc(record.News, func(news v1alpha1.News) bool { return news.RunID == run.ID })
		if told || run.Outcome != v1alpha1.OutcomeCancelled {
			break
		}
		calledOff = append(calledOff, run)
	}
	return new(record.History[at]), calledOff
}

func readRound(c *step.Call, pol *policy.Policy, fleet *cluster.Object) (notify.Round, error) {
	round := notify.Round{Policy: pol, Now: c.Now, Instances: map[string]notify.Instance{}}
	records, pending := c.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: pol.Name})
	instances := slices.Values([]*cluster.Object{})
	if slices.ContainsFunc(pol.Receivers, func(r policy.Receiver) bool { return !r.Selector.Empty() }) {
		var err error
		instances, err = c.List(pol.Spec.Instances.TypeRef, "", pol.MatchLabels())
		pending = cmp.Or(pending, err)
		for instance := range instances {
			round.Instances[names.Key(instance.GetNamespace(), instance.GetName())] = notify.Instance{Labels: instance.GetLabels()}
		}
	}
	if pending != nil {
		return round, pending
	}
	round.Facts = func() *summary.Facts { return readFacts(pol, c.Now, fleet, records, instances) }
	// An object that cannot be read is the tick's to complain of.
	if read, err := cluster.As[v1alpha1.MaintenanceFleet](cmp.Or(fleet, &cluster.Object{})); err == nil && fleet != nil {
		round.Tally = audit.SinceCreation(read.Status.Tally, read.CreationTimestamp)
		for _, news := range slices.Backward(read.Status.News) {
			round.Stored = append(round.Stored, notify.Piece{News: news})
		}
	}
	for record := range records {
		namespace, name := instanceOf(record)
		if read, err := cluster.As[v1alpha1.MaintenanceRecord](record); err == nil {
			round.Stored = append(round.Stored, piecesOf(&read.Status, namespace, name)...)
		}
		if instance, ok := round.Instances[names.Key(namespace, name)]; ok {
			instance.Version = cluster.String(record, "status", "version", "current")
			round.Instances[names.Key(namespace, name)] = instance
		}
	}
	return round, nil
}

func instanceOf(record *cluster.Object) (namespace, name string) {
	if clusterScoped, _ := cluster.Field(record, "spec", "instance", "clusterScoped").(bool); !clusterScoped {
		namespace = record.GetNamespace()
	}
	return namespace, cluster.String(record, "spec", "instance", "name")
}
