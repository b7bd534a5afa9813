package functions_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// refusing ticks, and has the API server refuse each write to an instance for which refusal has a message.
func (w *world) refusing(minutes int, refusal func(applied map[string]any) string) {
	GinkgoHelper()
	random := rand.New(rand.NewPCG(1, 2))
	for range minutes {
		w.tickRefusing(random, func(write *cluster.Object) string {
			if applied, isInstance := cluster.Field(write, "spec", "applied").(map[string]any); isInstance {
				return refusal(applied)
			}
			return ""
		})
	}
}

var _ = Describe("A desired value", func() {
	var w *world
	BeforeEach(func() {
		w = newUpkeepWorld(withSettings(memorySetting, clientsSetting), "schedule: {always: true}")
		w.add("cart", sized)
		w.settle()
	})
	everything := func() string {
		return string(Must(json.Marshal([]any{w.status("cart"), w.fleet(), w.list(cluster.Event)})))
	}

	DescribeTable("holds that setting alone, and the tenant is told once why", func(memory any, why string) {
		o := w.instance("cart")
		cluster.Set(o, int64(200), "spec", "clients")
		cluster.Set(o, memory, "spec", "memory")
		if memory == "absent" {
			unstructured.RemoveNestedField(o.Object, "spec", "memory")
		}
		w.Store.Put(o)
		w.settle()
		Expect([]any{w.applied("cart", "memory"), w.applied("cart", "clients")}).To(HaveExactElements("1Gi", BeEquivalentTo(200)))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidSetting), havePending("memory InvalidSetting"), say(why)))
		Expect(w.toldCart("MaintenanceInvalidSetting")).To(HaveExactElements(ContainSubstring(why)))
		Expect(everything()).NotTo(ContainSubstring("hunter2"))
		w.expectQuiet()
	},
		Entry("if it cannot be read", "absent", "spec.settings[0].desired cannot be evaluated: no such key"),
		Entry("if it is null", nil, "cannot be removed"),
		Entry("if it is too large", strings.Repeat("9", policy.MaxValueBytes), "larger than 4096 bytes"),
		Entry("if it has a password", "host=db password=hunter2", "looks like a secret"),
		Entry("if it has one under a key", map[string]any{"requirepass": "hunter2"}, "looks like a secret"),
	)

	DescribeTable("is pending whatever its type", func(edit string, applied any) {
		w.tenantEdits("cart", "{clients: "+edit+"}")
		w.settle()
		Expect(w.applied("cart", "clients")).To(BeEquivalentTo(applied))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Reconfigure Succeeded")))
	},
		Entry("a lower number", "0", 0), Entry("the same number as text", `"100"`, "100"), Entry("false", "false", false),
		Entry("empty text", `""`, ""), Entry("a list", "[a, b]", []any{"a", "b"}),
		Entry("a map with a harmless key", "{password_encryption: md5}", map[string]any{"password_encryption": "md5"}),
	)

	Context("that the API server refuses", func() {
		tooMuch := func(message string) func(map[string]any) string {
			return func(applied map[string]any) string {
				if applied["memory"] == "1Ti" {
					return message
				}
				return ""
			}
		}
		const invalid = `Redis.db.example.org "cart" is invalid: spec.applied.memory: Invalid value: "1Ti": at most 64Gi`

		DescribeTable("is held alone, with the server's words", func(message string, runs ...string) {
			w.tenantEdits("cart", "{memory: 1Ti, clients: 200}")
			w.refusing(40, tooMuch(message))
			Expect([]any{w.applied("cart", "memory"), w.applied("cart", "clients")}).To(HaveExactElements("1Gi", BeEquivalentTo(200)))
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWriteRejected), havePending("memory WriteRejected"), say("at most 64Gi"),
				haveRuns(runs...)))
			Expect(w.fleet().Reason).To(BeEmpty())
		},
			Entry("by its field", invalid, "Reconfigure Succeeded", "Reconfigure WriteRejected"),
			Entry("by a webhook that names no field", `admission webhook "quota" denied the request: at most 64Gi`,
				"Reconfigure Succeeded", "Reconfigure WriteRejected", "Reconfigure WriteRejected"),
		)

		It("is tried again after a day", func() {
			w.tenantEdits("cart", "{memory: 1Ti}")
			w.refusing(10, tooMuch(invalid))
			w.after(23 * time.Hour)
			Expect(w.applied("cart", "memory")).To(Equal("1Gi"))
			w.after(time.Hour)
			Expect(w.applied("cart", "memory")).To(Equal("1Ti"))
		})

		It("keeps no other setting from its pin", func() {
			w.add("shop", "spec: {memory: 1Ti, clients: 100}")
			w.refusing(5, tooMuch(strings.ReplaceAll(invalid, "cart", "shop")))
			Expect(cluster.Field(w.instance("shop"), "spec", "applied")).To(And(HaveKey("clients"), HaveLen(1)))
			Expect(w.status("shop")).To(And(wait(v1alpha1.ReasonWriteRejected), havePending("memory WriteRejected")))
		})
	})

	DescribeTable("that adds an entry to a map", func(schema string, status OmegaMatcher) {
		w.Store.Put(parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: redis.db.example.org},
  spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {applied: {properties: {config: %s}}}}}}}}]}}`, schema))
		w.edit(withSettings(`{name: config, desired: instance.spec.config, fieldPath: spec.applied.config, running: instance.status.config}`))
		w.tenantEdits("cart", "{config: {}}")
		w.settle()
		w.tenantEdits("cart", "{config: {appendonly: 'no'}}")
		w.settle()
		Expect(w.status("cart")).To(status)
	},
		Entry("is applied where the map is atomic", "{type: object, x-kubernetes-map-type: atomic}", haveRuns("Reconfigure Succeeded")),
		Entry("is held where no rollback could remove that", "{type: object}",
			And(wait(v1alpha1.ReasonInvalidSetting), say("must make that field atomic"), haveRuns())),
	)

	It("reaches two fields of one entry of a list in one write", func() {
		w.edit(withSettings(`{name: memory, desired: instance.spec.memory, fieldPath: "spec.pods[name=db].memory"}`,
			`{name: clients, desired: instance.spec.clients, fieldPath: "spec.pods[name=db].clients"}`), "verify: {assumeArrival: true}")
		w.tenantEdits("cart", "{pods: [{name: proxy}, {name: db}]}")
		w.settle()
		w.tenantEdits("cart", "{memory: 2Gi, clients: 5}")
		w.settle()
		Expect(cluster.Has(w.instance("cart"), parse("pods: [{name: proxy}, {name: db, memory: 2Gi, clients: 5}]").Object["pods"], "spec", "pods")).To(BeTrue())
		Expect(w.status("cart")).To(haveRuns("Reconfigure Succeeded"))
	})
})

var _ = DescribeTable("A policy with settings or tasks is refused", func(spec, why string) {
	w := newUpkeepWorld(spec)
	stored := Must(cluster.As[v1alpha1.MaintenancePolicy](Must(w.Store.Get(cluster.Policy, "", "redis"))))
	Expect(policy.Compile("redis", stored.Spec)).Error().To(MatchError(ContainSubstring(why)))
},
	Entry("with none of them", "settings: []", "set at least one of version, revision, settings and tasks"),
	Entry("with too many settings", withSettings(slices.Repeat([]string{memorySetting}, 17)...), "spec.settings: must be at most 16"),
	Entry("with too many tasks", withTasks(slices.Repeat([]string{vacuumTask}, 17)...), "spec.tasks: must be at most 16"),
	Entry("with one name twice", withSettings(memorySetting, `{name: " Memory", desired: "1", fieldPath: spec.other}`), "another setting is named"),
	Entry("with a name that a command would have to quote", withSettings(`{name: "a b", desired: "1", fieldPath: spec.a}`), "spec.settings[0].name"),
	Entry("with a field within another", withSettings(memorySetting, `{name: all, desired: instance.spec.all, fieldPath: spec.applied}`),
		"spec.settings[1].fieldPath: overlaps spec.settings[0].fieldPath"),
	Entry("with a setting that reads its own field", withSettings(`{name: a, desired: instance.spec.a, fieldPath: spec.a}`), "reads the field that is written"),
	Entry("with a setting that changes all the time", withSettings(`{name: a, desired: string(now), fieldPath: spec.a}`), "must not read now"),
	Entry("with a task that is never due", withTasks(`{name: a, job: {spec: {}}}`), "set every or when"),
	Entry("with a task that does nothing", withTasks(`{name: a, every: 1d}`), "set exactly one of job, resource and set"),
	Entry("with a backup that it cannot take", withTasks(`{name: a, every: 1d, backup: true, job: {spec: {}}}`), "the policy takes no backups"),
)
