package e2e_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// mostAtOnce reads from the histories how many runs overlapped, which also covers the time in which nothing could be watched.
func mostAtOnce(records map[string]v1alpha1.MaintenanceRecord) (most int) {
	var runs []v1alpha1.PastRun
	for _, record := range records {
		runs = append(runs, record.Status.History...)
	}
	for _, run := range runs {
		most = max(most, len(slices.DeleteFunc(slices.Clone(runs), func(other v1alpha1.PastRun) bool {
			return other.StartedAt.After(run.StartedAt.Time) || !other.FinishedAt.After(run.StartedAt.Time)
		})))
	}
	return most
}

// It runs first, because each of its hundreds of ticks is slower among the other specs' leftovers.
var _ = Describe("With age", Label("faults", "slow"), SpecPriority(1), func() {
	It("neither an instance's managedFields nor its record grows over 50 upgrades", func() {
		s := newScene("fifty", widgetPolicy+offering("7.2.8"))
		s.addWidgets(1)
		s.runWithoutTicks(ticksOnly)
		type sizes struct{ instanceManagers, recordManagers, fleetManagers, recordBytes int }
		upgradeTo := func(first, last int) sizes {
			for patch := first; patch <= last; patch++ {
				version := fmt.Sprint("7.2.", patch)
				s.edit(offering(version))
				Eventually(func() v1alpha1.RecordStatus {
					s.tick()
					return s.status(widgetName(0))()
				}).WithPolling(time.Millisecond).Should(beUpToDateOn(version))
			}
			record, fleet := s.records()[widgetName(0)], list(cluster.Fleet, client.MatchingFields{"metadata.name": s.name})[0]
			return sizes{len(list(widget, client.InNamespace(s.name))[0].GetManagedFields()), len(record.ManagedFields), len(fleet.GetManagedFields()), len(Must(json.Marshal(record)))}
		}
		early, late := upgradeTo(11, 30), upgradeTo(31, 60)
		GinkgoWriter.Printf("after 20 upgrades: %+v; after 50: %+v\n", early, late)
		Expect(late.recordBytes).To(BeNumerically("~", early.recordBytes, 100))
		late.recordBytes = early.recordBytes
		Expect(late).To(Equal(early))
	})
})

// These run last, because the other specs would inherit the back-offs of clients that have lost their server.
var _ = Describe("Under faults", Label("faults"), SpecPriority(-1), func() {
	It("a rollout ends well, within its budget, although the function, Crossplane and the API server are killed", func(ctx SpecContext) {
		s := newScene("killed", "backup: {k8up: {}}\nrollout: {maxConcurrent: 2}\nverify: {stableFor: 2s}")
		instances := named("a", "b", "c", "d", "e", "f")
		s.add(instances...)
		peaks := []func() int{s.peakInFlight()}
		s.run()

		// Each kill comes in a run that began after the one before it was over.
		hit := map[string]bool{}
		kill := func(p *machine.Process, phase v1alpha1.Phase) {
			GinkgoHelper()
			var records map[string]v1alpha1.MaintenanceRecord
			Eventually(func() bool {
				records = s.records()
				return slices.ContainsFunc(instances, func(i demoservice.Instance) bool { return !hit[i.Name] && records[i.Name].Status.Phase == phase })
			}).WithPolling(10 * time.Millisecond).WithTimeout(3 * time.Minute).Should(BeTrue())
			p.Kill()
			for name, record := range records {
				hit[name] = hit[name] || record.Status.Run != nil
			}
			time.Sleep(2 * time.Second)
			Expect(p.Restart(ctx)).To(Succeed())
		}
		By("killing the function during a backup")
		kill(env.Function, v1alpha1.PhaseBackingUp)
		By("killing Crossplane around a write")
		kill(env.Crossplane, v1alpha1.PhaseApplying)
		By("killing the API server during a verification")
		kill(env.APIServer, v1alpha1.PhaseVerifying)
		peaks = append(peaks, s.peakInFlight())

		Eventually(s.fleet).WithTimeout(5 * time.Minute).Should(And(HaveField("Counts.UpToDate", int32(len(instances))), HaveField("Slots", BeEmpty())))
		records := s.records()
		for _, instance := range instances {
			status, backups := records[instance.Name].Status, env.K8up.Backups(s.namespace(instance.Name))
			Expect(status).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)), instance.Name)
			Expect(cluster.String(s.live(instance.Name), "status", "version")).To(Equal("7.2.10"))
			run := status.History[0]
			Expect(backups).To(HaveExactElements(HaveField("Name", run.Backup.Name)), instance.Name)
			Expect(run.Backup.Snapshots).NotTo(BeEmpty())
			Expect(run.Backup.FinishedAt.Time).To(BeTemporally("<=", run.WrittenAt.Time))
		}
		Expect([]int{peaks[0](), peaks[1](), mostAtOnce(records)}).To(HaveExactElements(BeElementOf(1, 2), BeNumerically("<=", 2), BeElementOf(1, 2)))
		Expect(s.fleet().Totals.Runs).To(Equal(map[string]int64{"Upgrade/Succeeded": int64(len(instances))}))
	})

	It("the API server takes every stored fixture as it is", func(ctx SpecContext) {
		for _, doc := range Must(files.ReadDocuments([]string{filepath.Join(checkout.Root(), "functions", "testdata", "stored")}, nil)) {
			files.Resolve(doc.Object, func([]string) bool { return false })
			o := &cluster.Object{Object: doc.Object}
			if o.GroupVersionKind().Group != v1alpha1.Group {
				continue
			}
			o.SetResourceVersion("")
			if o.SetName("fixture"); o.GetNamespace() != "" {
				o.SetNamespace("default")
			}
			stored := o.DeepCopy()
			Expect(env.Client.Create(ctx, stored, client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed(), doc.Source)
			Expect([]any{stored.Object["spec"], stored.Object["status"]}).To(Equal([]any{o.Object["spec"], o.Object["status"]}), doc.Source)
		}
	})
})
