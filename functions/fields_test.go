package functions_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func digestOf(tag string) string { return fmt.Sprintf("sha256:%064x", tag) }

// registry serves tags on loopback, and the digests of all but those that end in 9. It returns the settings of source.oci.
func registry(tags ...string) string {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/tags/list"):
			_, _ = rw.Write(Must(json.Marshal(map[string][]string{"tags": tags})))
		case strings.HasSuffix(r.URL.Path, "9"):
			rw.WriteHeader(http.StatusNotFound)
		default:
			rw.Header().Set("Docker-Content-Digest", digestOf(path.Base(r.URL.Path)))
		}
	}))
	DeferCleanup(server.Close)
	return fmt.Sprintf(`repository: "%s/db/queue", plainHTTP: true`, strings.TrimPrefix(server.URL, "http://"))
}

var _ = Describe("The field of a version", func() {
	const queue = "registry.example.org:5000/db/queue:"

	It("may be an image, of which only the tag changes", func() {
		w := newWorld(offering("3.9.2"))
		w.add("cart", on(queue+"3.9.1"))
		w.settle()
		Expect(w.version("cart")).To(Equal(queue + "3.9.2"))
		Expect(w.status("cart")).To(beUpToDateOn("3.9.2"))
	})

	Context("with a digest", func() {
		pinned := func(tag string) string { return queue + tag + "@" + digestOf(tag) }
		from := func(source string) *world {
			w := newWorld("version: {fieldPath: spec.version, allow: Minor, repositories: ['registry.example.org:5000/db/queue'], source: " + source + "}")
			w.add("cart", on(pinned("16.3")))
			return w
		}

		It("moves with its tag", func() {
			w := from("{oci: {" + registry("16.3", "16.4") + "}}")
			w.settle()
			Expect(w.version("cart")).To(Equal(pinned("16.4")))
		})

		It("gets both back in a rollback", func() {
			w := from("{oci: {" + registry("16.4") + "}}")
			w.broken[pinned("16.4")] = true
			w.settle()
			Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
			Expect(w.version("cart")).To(Equal(pinned("16.3")))
		})

		DescribeTable("is held where the new one is not known", func(source func() string, why string) {
			w := from(source())
			w.settle()
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonDigestUnknown), say(why)))
			Expect(w.version("cart")).To(Equal(pinned("16.3")))
		},
			Entry("under a list", func() string { return `{list: [{version: "16.4"}]}` }, "use source.oci"),
			Entry("if the registry fails", func() string { return "{oci: {" + registry("16.9") + "}}" }, "cannot get the digest"),
		)
	})

	It("may be a whole number, and stays one", func() {
		w := newWorld(`version: {fieldPath: spec.major, allow: Major, source: {list: [{version: "16"}, {version: v17}]}}`)
		w.add("cart", "spec: {major: 15}")
		w.settle()
		Expect(cluster.Field(w.instance("cart"), "spec", "major")).To(Equal(int64(16)))
		Expect(w.status("cart")).To(And(beUpToDateOn("16"), say("holds a whole number")))
	})

	Context("in a list", func() {
		const inList = `version: {fieldPath: "spec.containers[name=db].tag", source: {list: [{version: 7.2.9}]}}`

		It("changes in its entry alone", func() {
			w := newWorld(inList)
			w.add("cart", "spec: {containers: [{name: proxy, tag: 7.2.1}, {name: db, tag: 7.2.8, port: 1}]}")
			w.settle()
			Expect(cluster.Field(w.instance("cart"), "spec", "containers")).To(Equal(
				parse("list: [{name: proxy, tag: 7.2.1}, {name: db, tag: 7.2.9, port: 1}]").Object["list"]))
		})

		DescribeTable("holds an instance that has not exactly one such entry", func(containers, why string) {
			w := newWorld(inList)
			w.add("cart", "spec: {containers: "+containers+"}")
			w.settle()
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidVersion), say(why)))
		},
			Entry(nil, "[{name: proxy, tag: 7.2.1}]", "spec.containers has no entry with name=db"),
			Entry(nil, "[{name: db, tag: 7.2.1}, {name: db, tag: 7.2.2}]", "has several entries"),
		)
	})
})

var _ = Describe("instances.where", func() {
	engine := func(name string) string {
		return fmt.Sprintf(`instances: {apiVersion: db.example.org/v1, kind: Redis, where: "instance.spec.engine == '%s'"}`, name)
	}
	withValkey := func(instances string) *world {
		w := newWorld(engine("redis"), offeringWith("allow: Minor", "7.0 7.1"))
		w.Store.Put(parse(`{apiVersion: %s, kind: MaintenancePolicy, metadata: {name: valkey}, spec: {%s, schedule: {always: true}, %s}}`,
			cluster.Policy.APIVersion, instances, offeringWith("allow: Minor", "7.2 7.3")))
		w.add("cart", `spec: {engine: redis, version: "7.0"}`)
		w.add("other", `spec: {engine: valkey, version: "7.0"}`)
		w.settle()
		return w
	}

	It("splits one kind between two policies", func() {
		w := withValkey(engine("valkey"))
		Expect(w.status("cart")).To(beUpToDateOn("7.1"))
		Expect(w.version("other")).To(Equal("7.0"))
		Expect(w.list(cluster.Record)).To(HaveLen(1))
	})

	It("is in conflict with a policy that has none", func() {
		Expect(withValkey("instances: {apiVersion: db.example.org/v1, kind: Redis}").status("cart")).To(HaveField("Reason", v1alpha1.ReasonPolicyConflict))
	})

	It("holds only the instance for which it fails", func() {
		w := newWorld(engine("redis"))
		w.add("cart", "spec: {engine: redis}")
		w.add("odd")
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.status("odd")).To(And(HaveField("Reason", v1alpha1.ReasonExpressionFailed), say("spec.instances.where")))
		Expect(w.version("odd")).To(Equal("7.2.8"))
	})
})

var _ = Describe("A Helm chart", func() {
	var index atomic.Value
	following := func(settings string) *world {
		w := newWorld(fmt.Sprintf("version: {fieldPath: spec.version, %s source: {helm: {url: %q, chart: redis}}}", settings, serve(&index, &atomic.Int64{})))
		w.add("cart")
		return w
	}

	It("comes of age although its index is dated anew", func() {
		w := following("minimumAge: 7d,")
		for days := range 8 {
			w.now = monday.Add(time.Duration(days) * day)
			if days%5 == 0 {
				index.Store("entries: {redis: [{version: 7.2.10, created: " + text.Time(w.now) + "}]}")
			}
			Expect(w.version("cart")).To(Equal("7.2.8"))
			w.settle()
		}
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	It("says when it is deprecated, as a target and once it runs", func() {
		index.Store("entries: {redis: [{version: 7.2.10, deprecated: true}]}")
		w := following("")
		w.edit(`schedule: {windows: ["Tue 12:00+2h"]}`)
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), say("marks 7.2.10 as deprecated")))
		w.after(day)
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), say("marks 7.2.10 as deprecated")))
		Expect(w.fleet().Versions).To(ConsistOf(HaveField("Deprecated", true)))
	})

	It("has + where its tag has _", func() {
		w := newWorld("version: {fieldPath: spec.version, source: {oci: {chart: true, " + registry("104.1.0_up57.0.1", "104.1.1_up57.0.3", "latest") + "}}}")
		w.add("cart", on("104.1.0+up57.0.1"))
		w.settle()
		Expect(w.version("cart")).To(Equal("104.1.1+up57.0.3"))
	})
})

var _ = Describe("A change of fieldPath", func() {
	toImage := strings.Replace(offering("7.2.10"), "spec.version", "spec.image", 1)

	It("leaves a run with the field that it wrote", func() {
		w, first, second := verifyingABadVersion()
		w.patch(first, "spec: {image: 7.2.8}")
		w.patch(second, "spec: {image: 7.2.8}")
		w.edit(toImage)
		w.settle()
		Expect(w.version(first)).To(Equal("7.2.8"))
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.status(second)).To(wait(v1alpha1.ReasonRolloutHalted))
	})

	It("offers no command for a field that the policy no longer names", func() {
		w, first, _ := verifyingABadVersion("onFailure: Halt")
		w.patch(first, "spec: {image: 7.2.10}")
		w.edit(toImage)
		w.settle()
		Expect(w.explain(first)).To(And(beIn(v1alpha1.PhaseFailed), say("no longer maintains spec.version"), Not(say("kubectl"))))
		Expect(w.refusal("{instances: [" + first + "/" + first + "], rollback: {}}")).To(MatchError(ContainSubstring("no instance")))
	})

	It("calls off a run that has not written yet", func() {
		w := newWorld()
		w.add("cart", "spec: {image: 7.2.10}")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.edit(toImage)
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeCancelled)))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("is no revert of the run before it", func() {
		w := newWorld()
		w.add("cart", "spec: {image: 7.2.8}")
		w.settle()
		w.edit(toImage)
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("Blocked", BeEmpty())))
	})
})

var _ = Describe("An image of another repository than the source's", func() {
	const other = "registry.example.org/valkey/valkey"

	It("waits, also for a hotfix, until the policy has the line that the record gives", func() {
		oci := registry("7.2.5", "7.2.11")
		own, line := strings.Split(oci, `"`)[1], `repositories: ["`+other+`"]`
		w := newWorld("version: {fieldPath: spec.version, source: {oci: {" + oci + "}}}")
		w.add("own", on(own+":7.2.5"))
		w.add("other", on(other+":7.2.5"))
		w.settle()
		Expect(w.version("own")).To(Equal(own + ":7.2.11"))
		Expect(w.status("other")).To(And(wait(v1alpha1.ReasonOtherRepository), say(line)))
		Expect(w.request("{instances: [other/other], hotfix: {versions: [7.2.11]}}").LeftOutInstances).To(ConsistOf(HaveField("Why", HaveSuffix(line))))
		w.settle()
		Expect(w.version("other")).To(Equal(other + ":7.2.5"))

		w.edit("version: {fieldPath: spec.version, " + line + ", source: {oci: {" + oci + "}}}")
		w.settle()
		Expect(w.version("other")).To(Equal(other + ":7.2.11"))
	})

	DescribeTable("is told from another spelling of the same one", func(repository, want string) {
		w := newWorld(offeringWith("repositories: [docker.io/library/redis]", "7.2.11"))
		w.add("cart", on(repository+":7.2.5"))
		w.settle()
		Expect(w.version("cart")).To(Equal(repository + ":" + want))
	}, Entry(nil, "redis", "7.2.11"), Entry(nil, "registry-1.docker.io/library/redis", "7.2.11"),
		Entry(nil, "bitnami/redis", "7.2.5"), Entry(nil, "registry.example.org/library/redis", "7.2.5"))
})
