package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/prune"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

var _ = Describe("Pruning backups of the kind Job", func() {
	var w *world
	// taken are the backups of four upgrades, the oldest first.
	var taken []*v1alpha1.Backup
	prunable := func(keep int, status v1alpha1.RecordStatus) (names []string) {
		in := prune.Inventory{Backups: w.list(cluster.Job), Now: w.now, Records: []*v1alpha1.MaintenanceRecord{{Status: status}}}
		objects, unjudged := prune.Prunable(w.policy().Backup, in, prune.Retention{Keep: keep, Before: w.now})
		Expect(unjudged).To(BeEmpty())
		for _, o := range objects {
			names = append(names, o.GetName())
		}
		return names
	}
	BeforeEach(func() {
		w, taken = newWorld(hooking(hook("drain", "Before", ""), hook("undrain", "Finally", "")), "verify: {smokeTest: {spec: {}}}",
			`backup: {custom: {apiVersion: batch/v1, kind: Job, spec: {}, succeeded: "has(resource.status)"}}`), nil
		w.others = func() {
			for _, job := range w.list(cluster.Job) {
				if job.Object["status"] == nil {
					w.setStatus(job, `{conditions: [{type: Complete, status: "True"}]}`)
				}
			}
		}
		w.add("cart")
		for i := range 4 {
			w.edit(offering(fmt.Sprint("7.2.", 10+i)))
			w.after(40 * day)
			taken = append(taken, w.status("cart").LastBackup)
		}
		Expect(w.list(cluster.Job)).To(HaveLen(20))
	})

	It("neither counts nor deletes the Jobs of hooks and smoke tests", func() {
		Expect(prunable(3, w.status("cart"))).To(ConsistOf(taken[0].Name))
	})

	It("keeps those of the last change and of the last upgrades, when failed backups have filled the history", func() {
		written := func(id string, kind v1alpha1.RunKind, to v1alpha1.Values, b *v1alpha1.Backup) (run v1alpha1.PastRun) {
			run.ID, run.Kind, run.To, run.Backup, run.WrittenAt = id, kind, to, b, &metav1.Time{Time: monday.Add(time.Hour)}
			return run
		}
		status := v1alpha1.RecordStatus{
			History:    make([]v1alpha1.PastRun, plan.MaxHistory),
			LastChange: &v1alpha1.Change{PastRun: written("c", v1alpha1.RunRollback, v1alpha1.Values{Version: "7.2.8"}, taken[2])},
			EarlierUpgrades: []v1alpha1.PastRun{written("b", v1alpha1.RunUpgrade, v1alpha1.Values{Revision: "redis-2"}, taken[1]),
				written("a", v1alpha1.RunUpgrade, v1alpha1.Values{Version: "7.2.10"}, taken[0])},
		}
		Expect(prunable(1, status)).To(BeEmpty())
		Expect(prunable(1, v1alpha1.RecordStatus{History: status.History})).To(HaveLen(3))
	})
})
