package bench

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Fleet is widgets that have been maintained for a while. Its policy and its namespace have its name.
type Fleet struct {
	Client client.Client
	Name   string
	// Unpacked stores the histories as the earlier releases did.
	Unpacked bool
}

// Add makes the widgets from first up to end, each with a record that has a full history.
func (f Fleet) Add(first, end int) {
	ginkgo.GinkgoHelper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := first; i < end; i++ {
		group.Go(func() error { return f.add(context.Background(), NewWidget(f.Name, f.Name, WidgetName(i))) })
	}
	gomega.Expect(group.Wait()).To(gomega.Succeed())
}

func (f Fleet) add(ctx context.Context, widget *cluster.Object) (err error) {
	if err := f.Client.Create(ctx, widget); err != nil {
		return err
	}
	status := afterTenUpgrades(widget)
	if !f.Unpacked {
		if status, err = status.Pack(); err != nil {
			return err
		}
	}
	return f.Client.Create(ctx, &v1alpha1.MaintenanceRecord{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Name, Name: names.Record(f.Name, widget.GetName()),
			Labels:          map[string]string{v1alpha1.LabelPolicy: f.Name, v1alpha1.LabelInFlight: "false"},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: Widget.APIVersion, Kind: Widget.Kind, Name: widget.GetName(), UID: widget.GetUID()}}},
		Spec: v1alpha1.RecordSpec{Policy: f.Name,
			Instance: v1alpha1.InstanceRef{APIVersion: Widget.APIVersion, Kind: Widget.Kind, Name: widget.GetName(), UID: widget.GetUID()}},
		Status: *status})
}

// afterTenUpgrades is a record's status after ten weekly upgrades with a K8up backup each. The last was two days ago, and still has its news.
func afterTenUpgrades(widget *cluster.Object) *v1alpha1.RecordStatus {
	status := &v1alpha1.RecordStatus{}
	for week := range plan.MaxHistory {
		status.History = append(status.History, upgrade(widget, week))
	}
	last := status.History[0]
	status.LastBackup, status.LastSlot = last.Backup, last.ID
	status.LastChange = &v1alpha1.Change{PastRun: plan.Essentials(last), VerifiedAt: &last.FinishedAt,
		SoakEndsAt: last.FinishedAt, WatchEndsAt: metav1.NewTime(last.FinishedAt.Add(24 * time.Hour))}
	status.News = []v1alpha1.News{
		{ID: names.Hash(last.ID, "end"), Kind: v1alpha1.NewsSucceeded, At: last.FinishedAt, Reason: "MaintenanceSucceeded",
			Target: last.To.Version, RunID: last.ID, Message: last.Message},
		{ID: names.Hash(last.ID, "start"), Kind: v1alpha1.NewsStarted, At: last.StartedAt, Reason: "MaintenanceStarted",
			Target: last.To.Version, Message: "backing up before the change from 7.2.7 to 7.2.8"}}
	return status
}

func upgrade(widget *cluster.Object, weeksAgo int) v1alpha1.PastRun {
	idOf := func(weeksAgo int) string { return names.Hash(widget.GetName(), strconv.Itoa(weeksAgo)) }
	minute := func(n int) *metav1.Time {
		return new(metav1.NewTime(time.Now().AddDate(0, 0, -2-7*weeksAgo).Add(time.Duration(n) * time.Minute)))
	}
	id := idOf(weeksAgo)
	var snapshot strings.Builder
	for part := range 5 {
		snapshot.WriteString(names.Hash(id, strconv.Itoa(part)))
	}
	return v1alpha1.PastRun{FinishedAt: *minute(6), Outcome: v1alpha1.OutcomeSucceeded, Message: "upgraded from 7.2.7 to 7.2.8", Previous: idOf(weeksAgo + 1),
		RunSummary: v1alpha1.RunSummary{ID: id, Kind: v1alpha1.RunUpgrade, StartedAt: *minute(0), WrittenAt: minute(4), RequestedBy: v1alpha1.BySchedule,
			From: v1alpha1.Values{Version: "7.2.7"}, To: v1alpha1.Values{Version: "7.2.8"},
			Field: v1alpha1.VersionField{Path: "spec.version"}, Evidence: v1alpha1.Evidence{Generation: 1},
			Backup: &v1alpha1.Backup{Namespace: widget.GetNamespace(), Name: "backup-" + id, Version: "7.2.7", FinishedAt: minute(2),
				Snapshots: []v1alpha1.Snapshot{{ID: snapshot.String(), Path: "/data/data"}}},
			Phases: []v1alpha1.PhaseStart{{Phase: v1alpha1.PhaseBackingUp, At: *minute(0)}, {Phase: v1alpha1.PhaseApplying, At: *minute(3)},
				{Phase: v1alpha1.PhaseVerifying, At: *minute(4)}}}}
}

// Counts are those of the last tick.
func (f Fleet) Counts() v1alpha1.Counts {
	ginkgo.GinkgoHelper()
	fleet := &v1alpha1.MaintenanceFleet{}
	gomega.Expect(client.IgnoreNotFound(f.Client.Get(context.Background(), client.ObjectKey{Name: f.Name}, fleet))).To(gomega.Succeed())
	return fleet.Status.Counts
}

// RollThroughRestart waits until a rollout has runs in flight, restarts Crossplane, and waits until a tenth of the fleet more is upgraded.
// That is the default budget. It calls check all the while, and ends with its first error.
func (f Fleet) RollThroughRestart(size int, restart func(), check func() error) (err error) {
	ginkgo.GinkgoHelper()
	await := func(what string, reached func(v1alpha1.Counts) bool) {
		ginkgo.GinkgoHelper()
		gomega.Eventually(func() bool {
			err = check()
			return err != nil || reached(f.Counts())
		}).WithPolling(2*time.Second).WithTimeout(40*time.Minute).Should(gomega.BeTrue(), what)
		ginkgo.GinkgoWriter.Printf("%s: %+v\n", what, f.Counts())
	}
	if await("runs are in flight", func(c v1alpha1.Counts) bool { return int(c.Instances) == size && int(c.InFlight) >= size/20 }); err != nil {
		return err
	}
	before := f.Counts().UpToDate
	restart()
	await("the rollout has gone on", func(c v1alpha1.Counts) bool { return int(c.UpToDate-before) >= size/10 })
	gomega.Expect(f.Counts().Failed).To(gomega.BeZero())
	return err
}
