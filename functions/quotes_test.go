package functions_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// haveQuoted matches a record's status by what a controller has said.
func haveQuoted(part string) OmegaMatcher { return HaveField("Quotes", ContainElement(say(part))) }

// toldWithoutQuotes ticks, and returns all that was stored or sent on the way, except for the records' quotes.
func (p *post) toldWithoutQuotes(minutes int) (told []string) {
	w := p.world
	for range minutes {
		p.minutes(1)
		for _, o := range slices.Concat(w.list(cluster.Record), w.list(cluster.Fleet), w.list(cluster.Event), w.list(cluster.Outbox)) {
			o = o.DeepCopy()
			if status, ok := o.Object["status"].(map[string]any); ok {
				delete(status, "quotes")
			}
			told = append(told, string(Must(json.Marshal(Unpacked(o)))))
		}
	}
	return append(slices.Compact(slices.Sorted(slices.Values(told))), text.Join(p.Bodies("/bus")))
}

var _ = Describe("A controller's own words", func() {
	// No redaction could tell that this is a secret.
	const words = "the login with opensesame was refused"
	const dump = `apiVersion: backup.example.org/v1, kind: Dump, spec: {}, succeeded: "false", message: "resource.?status.error.orValue('')"`
	const failing = dump + `, failed: "resource.?status.error.hasValue()"`
	dumpsSay := func(w *world) {
		w.others = func() {
			for _, o := range w.list(v1alpha1.TypeRef{APIVersion: "backup.example.org/v1", Kind: "Dump"}) {
				if o.Object["status"] == nil {
					w.setStatus(o, "{phase: Stuck, error: "+words+"}")
				}
			}
		}
	}
	breaks := func(w *world) { w.says, w.broken["7.2.10"] = words, true }

	DescribeTable("are among the record's quotes, and nowhere else", func(spec string, prepare func(*world), message string) {
		w := newWorld(offering("7.2.10"), "verify: {timeout: 3m}", spec)
		p := w.notifying(bus)
		w.add("cart")
		prepare(w)
		told := p.toldWithoutQuotes(20)
		Expect(told).NotTo(ContainElement(ContainSubstring("opensesame")))
		Expect(p.Bodies("/bus")).To(ContainElement(ContainSubstring(message)))
		Expect(w.status("cart").Quotes).To(And(Not(BeEmpty()), HaveEach(HaveField("Message", words))))
	},
		Entry("of a condition, after a rollback", "onFailure: Rollback", breaks, "Ready is False"),
		Entry("of a condition, on a failed instance", "onFailure: Halt", breaks, "Ready is False"),
		Entry("of K8up", withK8up, func(w *world) { w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", words) } }, "explain shows what its controller says"),
		Entry("of a backup that fails", "backup: {custom: {"+failing+"}}", dumpsSay, "failed: Stuck; explain shows"),
		Entry("of a backup that hangs", "backup: {timeout: 5m, custom: {"+dump+"}}", dumpsSay, "did not finish within 5m: Stuck; explain shows"),
		Entry("of a hook", "hooks: [{name: drain, when: Before, resource: {"+failing+"}}]", dumpsSay, "failed (Stuck; explain shows"))

	It("leave the record with its first write after a week", func() {
		w := newWorld(offering("7.2.10"))
		w.add("cart")
		breaks(w)
		w.settle()
		Expect(w.status("cart").Quotes).To(HaveLen(1))
		w.edit(offering("7.2.11"))
		w.after(8 * day)
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.11"), HaveField("Quotes", BeEmpty())))
	})
})

var _ = Describe("A token in the path of an address", func() {
	DescribeTable("is in nothing that is stored or sent, while the host is", func(version func(host string) string) {
		server := httptest.NewServer(answering(http.StatusServiceUnavailable, ""))
		DeferCleanup(server.Close)
		host := server.Listener.Addr().String()
		w := newWorld("version: {fieldPath: spec.version, " + version(host+"/opensesame") + "}")
		p := w.notifying(bus)
		w.add("cart")
		Expect(p.toldWithoutQuotes(3)).To(And(ContainElement(ContainSubstring(host)), Not(ContainElement(ContainSubstring("opensesame")))))
	},
		Entry("of a Helm repository", func(at string) string { return `source: {helm: {url: "http://` + at + `/charts", chart: redis}}` }),
		Entry("of a registry", func(at string) string { return `source: {oci: {repository: "` + at + `/redis", plainHTTP: true}}` }),
		Entry("of OSV", func(at string) string {
			return `source: {list: [{version: 7.2.8}]}, advisories: {osv: {ecosystem: E, package: redis, url: "http://` + at + `"}}`
		}),
		Entry("of the end of life", func(at string) string {
			return `source: {list: [{version: 7.2.8}]}, endOfLife: {product: redis, url: "http://` + at + `"}`
		}))
})
