package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// An installation is an API server with some objects, and with or without each part that calendars need.
type installation struct {
	objects                        []*cluster.Object
	noCRD, noRight, userMayNotList bool
}

func (c *installation) add(stream string) {
	for _, o := range objects(stream) {
		files.Resolve(o.Object, nil)
		cluster.Set(o, o.GetName(), "metadata", "uid")
		c.objects = append(c.objects, o)
	}
}

func (c *installation) remove(kind string) {
	c.objects = slices.DeleteFunc(c.objects, func(o *cluster.Object) bool { return o.GetKind() == kind })
}

func (c *installation) kinds() []v1alpha1.TypeRef {
	kinds := []v1alpha1.TypeRef{cluster.Policy, cluster.Fleet, cluster.Record, cluster.Event, cluster.XRD, cluster.Function,
		cluster.FunctionRevision, cluster.Operation, cluster.CronOperation, cluster.WatchOperation,
		{APIVersion: "db.example.org/v1", Kind: "Postgres"}, {APIVersion: "authorization.k8s.io/v1", Kind: "SubjectAccessReview"},
		{APIVersion: "apps/v1", Kind: "Deployment"}, {APIVersion: "apps/v1", Kind: "ReplicaSet"}, {APIVersion: "v1", Kind: "Pod"}}
	if !c.noCRD {
		kinds = append(kinds, cluster.Calendar)
	}
	return kinds
}

func (c *installation) answer(r *http.Request) (code int, _ any) {
	var groups metav1.APIGroupList
	var resources metav1.APIResourceList
	for _, t := range c.kinds() {
		gvk := cluster.GVK(t)
		if gvk.Group != "" && !slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == gvk.Group }) {
			groups.Groups = append(groups.Groups,
				metav1.APIGroup{Name: gvk.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: t.APIVersion, Version: gvk.Version}}})
		}
		if r.URL.Path == "/apis/"+t.APIVersion || r.URL.Path == "/api/"+t.APIVersion {
			resources.GroupVersion = t.APIVersion
			resources.APIResources = append(resources.APIResources,
				metav1.APIResource{Name: pipeline.Resource(t), Kind: t.Kind, Namespaced: t == cluster.Record || t.Kind == "Postgres"})
		}
		switch {
		case path.Base(r.URL.Path) != pipeline.Resource(t):
		case r.Method == http.MethodPost:
			review := objects(string(Must(io.ReadAll(r.Body))))[0]
			denied := c.noRight && cluster.String(review, "spec", "resourceAttributes", "resource") == "maintenancecalendars"
			cluster.Set(review, !denied, "status", "allowed")
			return http.StatusCreated, review
		case t == cluster.Calendar && c.userMayNotList:
			return http.StatusForbidden, nil
		default:
			selector := Must(labels.Parse(r.URL.Query().Get("labelSelector")))
			items := slices.DeleteFunc(slices.Clone(c.objects), func(o *cluster.Object) bool {
				return o.GetKind() != t.Kind || !selector.Matches(labels.Set(o.GetLabels()))
			})
			return http.StatusOK, map[string]any{"apiVersion": "v1", "kind": "List", "items": items}
		}
	}
	switch {
	case r.URL.Path == "/api":
		return http.StatusOK, metav1.APIVersions{Versions: []string{"v1"}}
	case r.URL.Path == "/apis":
		return http.StatusOK, groups
	case len(resources.APIResources) > 0:
		return http.StatusOK, resources
	}
	return http.StatusNotFound, nil
}

func (c *installation) run(args ...string) ending {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code, answer := c.answer(r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_, _ = w.Write(Must(json.Marshal(answer)))
	}))
	defer server.Close()
	return execute("", append(args, "--kubeconfig", savedFile(""), "--server", server.URL)...)
}

var _ = Describe("Calendars in a cluster", func() {
	var c *installation
	setFleet := func(calendars string) {
		c.remove(v1alpha1.KindFleet)
		c.add(fmt.Sprintf("{apiVersion: %s, kind: MaintenanceFleet, metadata: {name: postgres}, status: {budget: 2, calendars: {%s}}}",
			v1alpha1.APIVersion, calendars))
	}
	warns := func(words string) OmegaMatcher { return HaveField("Err", ContainSubstring(words)) }
	BeforeEach(func() {
		c = &installation{}
		c.add(edited("  backup: {k8up: {}}\n", "  backup: {none: {}}\n") + instances(1) + calendarFile("company", january))
		c.add(fmt.Sprintf(`{apiVersion: ops.crossplane.io/v1alpha1, kind: CronOperation, metadata: {name: %s},
  spec: {schedule: "@every 1m", operationTemplate: {spec: {pipeline: [{step: check, input: {apiVersion: %s, kind: CheckCalendars}}]}}},
  status: {lastSuccessfulTime: "2200-01-01T00:00:00Z", conditions: [{type: Scheduling, status: "True"}]}}`,
			pipeline.CalendarCheck, v1alpha1.APIVersion))
		c.objects = append(c.objects, CalendarCheck(true, time.Unix(0, 0)))
		setFleet("read: true, names: [company]")
	})

	It("bind the previews", func() {
		Expect(c.run("plan", now)).To(And(ends(0, "Frozen"), HaveField("Err", "")))
		Expect(c.run("diff", now, "-f", savedFile(calendarFile("company")))).To(ends(1, "Removed: a freeze", "1 instance would start at once"))
	})

	It("are none without their CRD", func() {
		c.noCRD = true
		setFleet("")
		Expect(c.run("plan", now)).To(And(ends(0, "1 would start now"), HaveField("Err", "")))
		Expect(c.run("diff", now, "-f", savedFile(calendarFile("company", january)))).To(And(
			ends(1, "which is new", "no instance gets another"), warns("calendar company does not bind it")))
	})

	It("are never left out in silence for someone who may not list them", func() {
		c.userMayNotList = true
		for _, command := range []string{"plan", "simulate"} {
			Expect(c.run(command, now)).To(And(ends(1), HaveField("Out", ""), warns("would leave out calendar company")))
		}
		Expect(c.run("diff", now, "-f", savedFile(edited("Tue", "Thu")))).To(ends(2, "right to list maintenancecalendars"))
		Expect(c.run("simulate", now, "-o", "ics")).To(And(ends(1), HaveField("Out", ""), warns("would leave out calendar company")))
		Expect(c.run("simulate", now, "-o", "ics", "-n", "shop")).To(And(ends(0, "VCALENDAR"), warns("the dates of the records")))
		Expect(c.run("status")).To(ends(0, "Calendars: company"))
		Expect(c.run("export", "postgres")).To(ends(0, "db-0"))
		setFleet("read: true")
		Expect(c.run("plan", now)).To(And(ends(0, "1 would start now"), warns("you may not list calendars")))
	})

	It("promise no freeze that the ticks do not read", func() {
		setFleet("")
		const unbound = "calendar company does not bind it"
		Expect(c.run("plan", now)).To(And(ends(0, "1 would start now"), warns(unbound)))
		Expect(c.run("simulate", now)).To(And(ends(0, "The rollout ends at 2027-01-05T"), warns(unbound)))
		Expect(c.run("explain", "shop/db-0", now)).To(And(ends(0), Not(ends(0, "stocktaking")), warns(unbound)))
		Expect(c.run("status", "--check")).To(And(ends(1, unbound), warns("CalendarsUnread")))
	})

	It("hold the previews as they hold a tick that can no longer read them", func() {
		c.noCRD = true
		setFleet("names: [company]")
		Expect(c.run("simulate", now)).To(ends(0, "CalendarUnreadable", "1 instance would never be maintained"))
	})

	It("count in validate, on request", func() {
		reversed := savedFile(calendarFile("team", strings.Replace(byTenant, "postgres, cache", "cache, postgres", 1)))
		c.add(calendarFile("all", byTenant))
		Expect(c.run("validate", "-f", reversed)).To(ends(0))
		Expect(c.run("validate", "-f", reversed, "--against-cluster")).To(ends(1, "of calendar all", `"cache", which is no policy`))
	})

	Describe("doctor", func() {
		// The stand-in has no Crossplane, so doctor has other findings too.
		examined := func() []setup.Finding {
			GinkgoHelper()
			var findings []setup.Finding
			end := c.run("doctor", "-o", "json")
			Expect(json.Unmarshal([]byte(end.Out), &findings)).To(Succeed(), end.Err)
			return slices.DeleteFunc(findings, func(f setup.Finding) bool {
				return !strings.Contains(strings.ToLower(f.Object+f.Problem), "calendar")
			})
		}
		finding := func(problem string, warning bool) OmegaMatcher {
			return And(HaveField("Problem", ContainSubstring(problem)), HaveField("Warning", warning), HaveField("Cure", Not(BeEmpty())))
		}

		It("finds nothing where all is there", func() { Expect(examined()).To(BeEmpty()) })

		DescribeTable("fails for a missing part only where calendars are in use", func(spoil func(), problem string) {
			spoil()
			Expect(examined()).To(ConsistOf(finding(problem, false)))
			c.remove(v1alpha1.KindCalendar)
			Expect(examined()).To(ConsistOf(finding(problem, false)), "the fleet still names one")
			setFleet("")
			Expect(examined()).To(ConsistOf(finding(problem, true)))
		},
			Entry("the CRD", func() { c.noCRD = true }, "the cluster has no MaintenanceCalendar"),
			Entry("the right", func() { c.noRight = true }, "Crossplane may not get, list, watch maintenancecalendars"),
			Entry("the CronOperation", func() { c.remove("CronOperation") }, "it does not exist"),
			Entry("its last Operation", func() { c.objects = append(c.objects, CalendarCheck(false, time.Unix(60, 0))) },
				"last Operation has failed"))

		It("finds a tick that does not read them", func() {
			setFleet("")
			Expect(examined()).To(ConsistOf(finding("its last tick has not read the calendars", false)))
		})

		It("finds the faults of the calendars", func() {
			c.add(calendarFile("broken", "rest: soon") + calendarFile("tenants", byTenant))
			Expect(examined()).To(ConsistOf(finding("spec.rest", false), finding(`"cache", which is no policy`, true)))
		})

		It("says that it could not look at them", func() {
			c.userMayNotList = true
			Expect(examined()).To(ConsistOf(finding("were not examined", true)))
		})
	})
})
