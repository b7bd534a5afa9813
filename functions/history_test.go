package functions_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

type trail struct {
	view.Completeness
	Items []view.PastRun
}

// historyOf runs the command on some files, for the time since the world began.
func historyOf(files []string, args ...string) (answer trail) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for i, content := range files {
		Expect(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".json")), []byte(content), 0o600)).To(Succeed())
	}
	var out strings.Builder
	cmd := cli.New()
	cmd.SetArgs(append([]string{"history", "-f", dir, "--since", text.Time(monday), "--check", "--completeness", "-o", "json"}, args...))
	cmd.SetOut(&out)
	cmd.SetErr(GinkgoWriter)
	err := cmd.Execute()
	Expect(json.Unmarshal([]byte(out.String()), &answer)).To(Succeed(), "%v", err)
	Expect(err == nil).To(Equal(answer.Complete), "the exit code of --check")
	return answer
}

// dump is what kubectl get would print of the fleet and the records.
func (w *world) dump() (files []string) {
	for _, o := range slices.Concat(w.list(cluster.Fleet), w.list(cluster.Record)) {
		files = append(files, string(Must(json.Marshal(o.Object))))
	}
	return files
}

func (w *world) remove(name string) {
	w.Store.Delete(w.instance(name))
	w.Store.Delete(w.recordObject(name))
}

func without(events []string, parts ...string) []string {
	GinkgoHelper()
	rest := slices.DeleteFunc(slices.Clone(events), func(event string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(event, part) })
	})
	Expect(len(rest)).To(BeNumerically("<", len(events)))
	return rest
}

func gapOn(days int, why string) OmegaMatcher {
	return And(HaveField("Why", ContainSubstring(why)), WithTransform(func(gap view.Gap) bool {
		return gap.Has(monday.Add(time.Duration(days)*day + 3*time.Minute))
	}, BeTrue()))
}

var _ = Describe("The history of 13 days with a release each", Ordered, ContinueOnFailure, func() {
	// Truth has each change as the instances and K8up saw it, the newest first.
	var truth, events, ofTenant, objects, early []string
	changes := func(answer trail) (all []string) {
		for _, run := range answer.Items {
			all = append(all, fmt.Sprint(run.Instance, " ", run.To.Version, " ", run.Actions[0].By, " ", run.Backup.Name))
		}
		return all
	}

	BeforeAll(func() {
		w := newWorld("backup: {k8up: {}}", "rollout: {maxConcurrent: 100%, waves: [{name: all, approval: true}]}")
		p := w.notifying(bus, "{name: tenant, format: CloudEvents, digestEvery: 0s, selector: {matchLabels: {team: shop}}}")
		w.add("cart", "metadata: {labels: {team: shop}}")
		w.add("gone")
		backups := map[string]string{}
		complete := w.k8up
		w.k8up = func(o *cluster.Object) { backups[o.GetNamespace()] = o.GetName(); complete(o) }
		names := []string{"gone", "cart"}
		for n := range 13 {
			release, approver := fmt.Sprint("7.2.", 10+n), fmt.Sprint("user-", n)
			w.now = monday.Add(time.Duration(n) * day)
			w.edit(offering(release))
			p.minutes(1)
			w.decide("approve: [{target: %s, by: %s, at: %q}]", release, approver, text.Time(w.now))
			p.minutes(10)
			for _, name := range names {
				Expect(w.version(name)).To(Equal(release))
				truth = slices.Insert(truth, 0, fmt.Sprint(name, "/", name, " ", release, " ", approver, " ", backups[name]))
			}
			if n == 4 {
				w.remove("gone")
				names, early = names[1:], w.dump()
			}
		}
		events, ofTenant, objects = p.Bodies("/bus"), p.Bodies("/tenant"), w.dump()
	})

	It("has every change with its approver and its backup, also of a deleted instance and past a record's ten runs", func() {
		answer := historyOf(slices.Concat(events, objects))
		Expect(changes(answer)).To(And(HaveLen(18), Equal(truth)))
		Expect(answer.Summary).To(Equal("This history is complete from 2027-03-01T12:00:00Z on, until its objects were saved."))
		Expect(answer.Complete).To(BeTrue())
	})

	It("is the same from the archive alone, which proves all days but its last", func() {
		answer := historyOf(events)
		Expect(changes(answer)).To(Equal(truth))
		Expect(answer.Gaps).To(ConsistOf(gapOn(12, "The last tally ends then")))
		Expect(historyOf(events, "--until", "2027-03-12").Complete).To(BeTrue())
	})

	It("is the same with events that come twice and out of order", func() {
		shuffled := slices.Concat(events, objects, events[3:20])
		slices.Reverse(shuffled)
		Expect(historyOf(shuffled)).To(Equal(historyOf(slices.Concat(events, objects))))
	})

	It("is found for the deleted instance by its name", func() {
		answer := historyOf(slices.Concat(events, objects), "gone")
		Expect(answer).To(And(HaveField("Complete", true), HaveField("Items", HaveLen(5))))
	})

	It("says what the records alone lack", func() {
		answer := historyOf(objects)
		Expect(answer.Items).To(HaveLen(10))
		Expect(answer.Gaps).To(ContainElements(gapOn(2, "keeps only its last 10 runs"),
			gapOn(4, "counted 2 runs on that day, and this history has 1")))
		Expect(answer.Summary).To(HavePrefix("This history is complete from 2027-03-06T00:00:00Z on"))
		Expect(historyOf(objects, "--since", "2027-03-06").Complete).To(BeTrue())
	})

	It("notices the loss of the event of any one run", func() {
		for _, run := range historyOf(events).Items {
			answer := historyOf(slices.Concat(without(events, `"runID":"`+run.ID), objects))
			Expect(answer.Complete).To(Equal(slices.Equal(changes(answer), truth)), "without the run of %s to %s", run.Instance, run.To.Version)
		}
	})

	It("notices in the archive alone that a whole instance is missing", func() {
		Expect(historyOf(without(events, `"instance":"gone/gone"`), "--until", "2027-03-12").Gaps).To(HaveLen(5))
	})

	It("does not let an old copy of the fleet speak for later days", func() {
		Expect(historyOf(slices.Concat(events, early)).Gaps).To(ConsistOf(gapOn(12, "The last tally ends then")))
	})

	It("does not let an old copy of a record speak for later days", func() {
		stale := slices.Concat(without(events, `"to":{"version":"7.2.22"}`), early)
		Expect(historyOf(stale, "cart")).To(HaveField("Complete", false))
	})

	It("tells a receiver with a selector nothing of the others' runs", func() {
		Expect(ofTenant).To(HaveEach(Not(ContainSubstring("tally"))))
		Expect(historyOf(ofTenant)).To(And(HaveField("Items", HaveLen(13)), HaveField("Complete", false)))
	})
})

var _ = Describe("A history", func() {
	It("is not complete where an instance was deleted in its run", func() {
		w := newWorld()
		p := w.notifying(bus)
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		p.round()
		w.remove("cart")
		p.minutes(2)
		Expect(historyOf(slices.Concat(p.Bodies("/bus"), w.dump())).Gaps).To(
			ConsistOf(gapOn(0, "counted 1 run on that day, and this history has 0")))
	})

	It("of all policies misses the runs of one of which only the fleet is left", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		w.remove("cart")
		w.deletePolicy("redis")
		w.add("other", "spec: {version: 7.2.10}")
		w.now = monday
		w.tickWith(w.copyPolicy("cache"), 3)
		Expect(historyOf(w.dump()).Gaps).To(ConsistOf(gapOn(0, "counted 1 run on that day, and this history has 0")))
	})

	It("is not proven by the events of a fleet that is back from a dump, for the days after that dump", func() {
		w := newWorld()
		p := w.notifying(bus)
		w.add("cart")
		p.minutes(12)
		saved, sent := w.fleetObject(), len(p.Bodies("/bus"))
		w.now = monday.Add(day)
		w.add("gone")
		w.settle()
		w.remove("gone")
		Expect(p.Bodies("/bus")).To(HaveLen(sent))
		w.now = monday.Add(3 * day)
		w.Store.Put(saved)
		w.restoreCluster(true)
		w.edit(offering("7.2.11"))
		p.minutes(12)
		w.now = monday.Add(5 * day)
		w.edit(offering("7.2.12"))
		p.minutes(12)
		Expect(historyOf(p.Bodies("/bus"), "--until", "2027-03-05").Gaps).To(ConsistOf(gapOn(1, "There is no tally of that time")))
	})

	It("is proven for the last 400 days with runs, and no further back", func() {
		tally := v1alpha1.Tally{Since: metav1.NewTime(monday)}
		for n := range 402 {
			audit.Count(&tally, v1alpha1.Slot{ID: fmt.Sprint(n), Kind: v1alpha1.RunUpgrade}, monday.Add(time.Duration(n)*day))
		}
		Expect(tally.Days).To(HaveLen(400))
		Expect([]string{text.Time(tally.Since.Time), tally.Days[0].Day}).To(Equal([]string{"2027-03-03T00:00:00Z", "2027-03-03"}))
		Expect(len(Must(json.Marshal(tally)))).To(BeNumerically("<", 22<<10))
	})

	It("of a namesake begins with that instance", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		w.Store.Delete(w.instance("cart"))
		w.add("cart", "spec: {version: 7.2.10}")
		w.now = monday.Add(day)
		w.settle()
		Expect(historyOf(w.dump(), "cart")).To(And(HaveField("Items", BeEmpty()),
			HaveField("Gaps", ConsistOf(gapOn(0, "Its record begins then")))))
	})

	It("gets a run that had no news of its own with the next run's", func() {
		w := newWorld("backup: {k8up: {}}")
		p := w.notifying(bus)
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.patch("cart", annotation("suspend", "true"))
		w.settle()
		record := &cluster.Object{Object: Unpacked(w.recordObject("cart"))}
		cluster.Set(record, []any{}, "status", "news") // As in an outage.
		w.Store.Put(record)
		w.unannotate("cart", "suspend")
		p.minutes(12)
		w.remove("cart")
		answer := historyOf(slices.Concat(p.Bodies("/bus"), w.dump()))
		Expect(answer.Items).To(HaveExactElements(HaveField("Outcome", v1alpha1.OutcomeSucceeded),
			HaveField("Outcome", v1alpha1.OutcomeCancelled)))
		Expect(answer.Gaps).To(BeEmpty())
	})
})
