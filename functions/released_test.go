package functions_test

import (
	"path/filepath"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/inbox"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Only the function is today's here: the objects and the pipelines are those of a folder under testdata.
var _ = DescribeTableSubtree("What a release stored and printed", func(folder string) {
	// The instances are named after the stage of their run. Version 7.4.1 is never Ready.
	ends := map[string]struct {
		outcome  v1alpha1.Outcome
		version  string
		replicas int
	}{
		"backingup":   {v1alpha1.OutcomeSucceeded, "7.2.10", 1},
		"applying":    {v1alpha1.OutcomeSucceeded, "7.2.10", 1},
		"calledoff":   {v1alpha1.OutcomeCancelled, "7.2.8", 1}, // Its tenant has suspended it.
		"verifying":   {v1alpha1.OutcomeSucceeded, "7.2.10", 1},
		"rollingback": {v1alpha1.OutcomeRolledBack, "7.4.0", 1},
		"rolledback":  {v1alpha1.OutcomeRolledBack, "7.4.0", 1},
		"stopping":    {v1alpha1.OutcomeSucceeded, "7.2.10", 3},
		"copying":     {v1alpha1.OutcomeSucceeded, "7.2.10", 3},
		"starting":    {v1alpha1.OutcomeSucceeded, "7.2.10", 3},
	}

	var w *world
	var before map[string]v1alpha1.RecordStatus
	BeforeEach(func() {
		w, _ = openStored(filepath.Join("..", folder))
		w.nameRunning()
		w.broken["7.4.1"], before = true, map[string]v1alpha1.RecordStatus{}
		for name := range ends {
			before[name] = w.status(name)
			Expect(before[name].Run).NotTo(BeNil(), name)
		}
	})

	operations := func(kind string) v1alpha1.TypeRef {
		return v1alpha1.TypeRef{APIVersion: cluster.Operation.APIVersion, Kind: kind}
	}
	cron := func(role string) {
		GinkgoHelper()
		o := Must(w.Store.Get(operations("CronOperation"), "", "maintenance-redis."+role))
		w.apply(Must(cluster.As[opsv1alpha1.CronOperation](o)).Spec.OperationTemplate.Spec)
	}
	tick := func() { cron("tick") }
	watches := func() {
		for _, o := range w.list(operations("WatchOperation")) {
			spec := Must(cluster.As[opsv1alpha1.WatchOperation](o)).Spec
			t := v1alpha1.TypeRef{APIVersion: spec.Watch.APIVersion, Kind: spec.Watch.Kind}
			for _, watched := range Must(w.Store.List(t, "", spec.Watch.MatchLabels)) {
				w.apply(runner.Watching(spec.OperationTemplate.Spec, t, watched.GetNamespace(), watched.GetName()))
			}
		}
	}
	minutes := func(count int, operate func()) {
		for range count {
			operate()
			w.react()
			w.now = w.now.Add(time.Minute)
		}
	}
	beTheRunOf := func(name string) OmegaMatcher {
		return And(HaveField("ID", before[name].Run.ID), HaveField("Outcome", ends[name].outcome))
	}

	DescribeTable("has each run carried to its end, with no backup or restore made twice", func(operate func()) {
		minutes(12, operate)
		for name, end := range ends {
			status := w.status(name)
			Expect(status.Run).To(BeNil(), name)
			Expect(status.History).To(HaveLen(len(before[name].History)+1), name)
			Expect(status.History[0]).To(beTheRunOf(name), name)
			Expect(status.History[0].Backup).To(HaveField("FinishedAt", Not(BeNil())), name)
			Expect(w.version(name)).To(Equal(end.version), name)
			Expect(cluster.Field(w.instance(name), "spec", "replicas")).To(BeEquivalentTo(end.replicas), name)
		}
		Expect(w.written).NotTo(HaveKey("Backup"))
		Expect(w.written["Restore"]).To(Equal(1), "only the run that was stopping had no Restore yet")
		for _, name := range []string{"stopping", "copying", "starting"} {
			restores := Must(w.Store.List(policy.K8upRestore, name, nil))
			Expect(restores).To(HaveLen(1), name)
			Expect(cluster.String(restores[0], "spec", "snapshot")).To(Equal(before[name].Run.Restore.Source.Snapshots[0].ID), name)
		}

		minutes(2, tick)
		Expect(w.fleet().Slots).To(BeEmpty())
		Expect(w.fleet().Requests).To(HaveLen(3))
		Expect(w.fleet().Requests).To(HaveEach(And(HaveField("Finished", true), HaveField("Progress.Succeeded", int32(1)))))
	}, Entry("by its tick", tick), Entry("by its watches alone", watches))

	It("undoes and halts nothing if its policy stays as it was, and says what to add", func() {
		w, _ = openStored(filepath.Join("..", folder))
		minutes(20, tick)
		Expect(w.explain("verifying")).To(And(beInconclusive(), say("running: instance.status.version")))
	})

	It("keeps a run called off, though the suspension has ended", func() {
		w.unannotate("calledoff", "suspend")
		minutes(3, tick)
		Expect(w.status("calledoff").History).To(HaveExactElements(beTheRunOf("calledoff")))
	})

	It("has its hotfix stored by the one-off Operation and run once, though that is created again", func() {
		hotfix := Must(cluster.As[opsv1alpha1.Operation](Must(w.Store.Get(cluster.Operation, "", "maintenance-redis.request-fix")))).Spec
		for range 2 {
			w.apply(hotfix)
			minutes(12, tick)
			w.now = w.now.Add(time.Hour) // Another instance is the canary.
			minutes(12, tick)
			Expect(w.status("calledoff").History).To(HaveExactElements(
				And(HaveField("RequestedBy", "request/fix"), HaveField("Outcome", v1alpha1.OutcomeSucceeded)), beTheRunOf("calledoff")))
			Expect(w.version("calledoff")).To(Equal("7.2.10"))
			Expect(w.written["Backup"]).To(Equal(1))
		}
	})

	DescribeTable("keeps a request refused that would be accepted if it were new", func(name string) {
		w.spec, _ = Must(w.Store.Get(cluster.Policy, "", "redis")).Object["spec"].(map[string]any)
		w.edit("requests: null")
		// An earlier tick would refuse the far request afresh, and hide whether the stored refusal is understood.
		due := Must(time.Parse(time.RFC3339, w.status(name).Request.Time))
		for _, w.now = range []time.Time{due.Add(-time.Hour), due} {
			minutes(1, watches)
			minutes(5, tick)
			Expect(w.status(name)).To(And(wait(v1alpha1.ReasonRequestRefused), HaveField("Request.State", v1alpha1.RequestRefused)))
			Expect(w.version(name)).To(Equal("7.2.8"))
		}
	}, Entry("as too near, once minimumLead is removed", "toonear"), Entry("as too far ahead, as its time draws near", "toofar"))

	It("has the news that was pending sent by its notify, and none that was sent before", func() {
		receiver := inbox.New()
		DeferCleanup(receiver.Close)
		w.Secret = func(string, string) (map[string][]byte, error) {
			return map[string][]byte{"chat": []byte(receiver.URL + "/chat")}, nil
		}
		chat := func() v1alpha1.ReceiverStatus {
			return Must(cluster.As[v1alpha1.MaintenanceOutbox](Must(w.Store.Get(cluster.Outbox, "", "redis")))).Status.Receivers[0]
		}
		stored := chat()
		w.now = w.now.Add(time.Hour)
		cron("notify")
		Expect(receiver.Bodies("/chat")).To(HaveLen(1))
		Expect(chat()).To(And(HaveField("Pending", BeZero()), HaveField("Delivered", stored.Delivered+int64(stored.Pending))))
	})

	It("passes validate", func() {
		GinkgoT().Setenv("KUBECONFIG", filepath.Join(GinkgoT().TempDir(), "none"))
		cmd := cli.New()
		cmd.SetArgs([]string{"validate", "-f", filepath.Join("testdata", folder)})
		cmd.SetOut(GinkgoWriter)
		Expect(cmd.Execute()).To(Succeed())
	})
}, Entry("at 218601d", "released"), Entry("at 39f5d70", "released-39f5d70"))
