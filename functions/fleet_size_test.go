package functions_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

// etcdLimit is the size of the largest object that a cluster stores by default.
const etcdLimit = 1536 << 10

func (w *world) fleetBytes() int {
	return len(Must(json.Marshal(Must(w.Store.Get(cluster.Fleet, "", "redis")).Object)))
}

func (w *world) editFleet(edit func(*v1alpha1.FleetStatus)) {
	GinkgoHelper()
	o, status := Must(w.Store.Get(cluster.Fleet, "", "redis")), w.fleet()
	edit(&status)
	Expect(cluster.SetJSON(o, "status", status)).To(Succeed())
	w.Store.Put(o)
}

func repeated(count int, format string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

// largeFeed has 350 records of 100 versions each. The first of them also list one more.
func largeFeed(first int, more string) string {
	var records []string
	for i := range 350 {
		versions := repeated(99, `"0.1.%d"`)
		if i < first {
			versions = append(versions, `"`+more+`"`)
		}
		records = append(records, fmt.Sprintf(`{"id": "X-%03d", "published": "2026-01-01T00:00:00Z",
			"affected": [{"package": {"ecosystem": "E", "name": "q"}, "versions": [%s]}]}`, 350-i, strings.Join(versions, ",")))
	}
	feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"vulns": [%s]}`, strings.Join(records, ","))
	}))
	DeferCleanup(feed.Close)
	return fmt.Sprintf("osv: {ecosystem: E, package: q, url: %q}", feed.URL)
}

var _ = Describe("A fleet stays small enough to be stored", Label("large"), func() {
	It("with a large feed, of which it keeps what bears on an instance", func() {
		w := newWorld(advising(largeFeed(2, "7.4.1"), ""))
		w.add("cart", on("7.4.0"))
		w.tick()
		Expect(w.fleetBytes()).To(BeNumerically("<", etcdLimit))
		Expect(w.fleet()).To(And(HaveField("Advisories", HaveLen(2)), HaveField("AdvisoriesError", BeEmpty())))
	})

	It("with more advisories than fit, which makes the exposure unknown and stops no run", func() {
		w := newWorld(advising(largeFeed(350, "7.2.8"), ""))
		w.add("cart")
		w.add("safe", on("7.4.1"))
		w.tick()
		Expect(w.fleetBytes()).To(BeNumerically("<", etcdLimit))
		Expect(w.fleet().AdvisoriesError).To(ContainSubstring("no room for all advisories"))
		Expect(scrape(w.metrics, "instances_exposure")).To(ConsistOf("instances_exposure_unknown 2"))
		w.until("cart", beUpToDateOn("7.2.10"))
	})

	It("with more versions than fit, of which it keeps the upgrades of each instance", func() {
		variant := "-" + strings.Repeat("x", 110)
		w := newWorld(offering(append(repeated(3100, "9.0.%d"+variant), "7.2.8"+variant, "7.2.10"+variant)...))
		w.add("cart", on("7.2.8"+variant))
		w.add("high", on("9.0.0"+variant))
		w.until("cart", HaveField("Version.Current", "7.2.10"+variant))
		Expect(len(Must(json.Marshal(w.fleet().Versions)))).To(BeNumerically("<=", 384<<10))
	})

	It("with more failures than fit, and keeps every halt", func() {
		w := newWorld("rollout: {maxConcurrent: 100%, haltAfter: 2}")
		w.add("cart", on("7.2.10"))
		w.settle()
		w.editFleet(func(s *v1alpha1.FleetStatus) {
			for _, name := range repeated(100, "7.3.%d") {
				t := v1alpha1.TargetStatus{Target: name}
				for i, instance := range repeated(200, "a-namespace-of-a-tenant/an-instance-%d") {
					t.Failures = append(t.Failures, v1alpha1.TargetFailure{Instance: instance, Run: "r",
						At: metav1.NewTime(monday.Add(time.Duration(i-200) * time.Minute))})
				}
				s.Targets = append(s.Targets, t)
			}
		})
		w.add("other")
		w.settle()
		Expect(w.fleetBytes()).To(BeNumerically("<", etcdLimit))
		Expect(slices.DeleteFunc(w.fleet().Targets, func(t v1alpha1.TargetStatus) bool { return t.Halted == "" })).To(HaveLen(100))
		Expect(w.version("other")).To(Equal("7.2.10"))
	})

	It("with large requests, and still takes a rollback", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		selector := "{matchExpressions: [{key: tenant, operator: NotIn, values: [" +
			strings.Join(repeated(550, strings.Repeat("t", 58)+"%d"), ", ") + "]}]}"
		hotfix := func(i int) string {
			return fmt.Sprintf("{name: fix-%d, hotfix: {versions: [7.2.10]}, selector: %s}", i, selector)
		}
		for i := range 4 {
			w.request(hotfix(i))
		}
		Expect(w.refusal(hotfix(4))).To(MatchError(ContainSubstring("has no room for this request")))
		w.request("{name: undo, rollback: {target: 7.2.10}}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	It("with large slots, for which the others wait", func() {
		variant := "-" + strings.Repeat("x", 120)
		spreads := repeated(8, "{name: "+strings.Repeat("s", 50)+"%d, by: \"instance.metadata.name + '"+strings.Repeat("g", 50)+"'\"}")
		w := newWorld(offering("7.2.10"+variant), "rollout: {maxConcurrent: 100%, spread: ["+strings.Join(spreads, ", ")+"]}")
		w.addMany("db", 230, on("7.2.8"+variant))
		w.tick()
		w.tick()
		Expect(len(w.fleet().Slots)).To(BeNumerically("~", 200, 25))
		Expect(w.fleet().Reasons).To(HaveKey(v1alpha1.ReasonBudgetFull))
		w.settle()
		Expect(w.on("7.2.10" + variant)).To(HaveLen(230))
	})

	It("with lists that are too large together, of which it shortens those that no run needs", func() {
		w := newWorld()
		w.add("cart", on("7.2.10"))
		w.settle()
		w.editFleet(func(s *v1alpha1.FleetStatus) {
			for _, id := range repeated(100, "news-%d") {
				s.News = append(s.News, v1alpha1.News{ID: id, Kind: v1alpha1.NewsHalted, At: metav1.NewTime(monday),
					Message: strings.Repeat("<", 3000)})
			}
		})
		w.add("other")
		w.settle()
		Expect(w.fleetBytes()).To(BeNumerically("<", etcdLimit))
		Expect(w.version("other")).To(Equal("7.2.10"))
	})
})

var _ = It("A fleet's log of actions drops the oldest for room, and no halt", func() {
	var spec v1alpha1.FleetSpec
	long := strings.Repeat("u", 1000)
	for _, target := range repeated(200, "7.3.%d") {
		spec.Halt = append(spec.Halt, v1alpha1.Halt{Target: target, By: long})
		audit.Log(&spec, v1alpha1.Action{Action: v1alpha1.ActionHalt, Target: target, Signature: v1alpha1.Signature{By: long}})
	}
	Expect(len(Must(json.Marshal(spec.Actions)))).To(BeNumerically("~", 95<<10, 1<<10))
	Expect(spec.Actions[len(spec.Actions)-1].Target).To(Equal("7.3.199"))
	Expect(spec.Halt).To(HaveLen(200))
})
