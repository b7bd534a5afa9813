package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	memorySetting  = `{name: memory, desired: instance.spec.memory, fieldPath: spec.applied.memory, running: instance.status.memory}`
	clientsSetting = `{name: clients, desired: instance.spec.clients, fieldPath: spec.applied.clients, running: instance.status.clients}`
	diskSetting    = `{name: disk, desired: instance.spec.disk, fieldPath: spec.applied.disk, running: instance.status.disk, oneWay: true}`
	sized          = `spec: {memory: 1Gi, clients: 100, disk: 10Gi}`
	// tuesdayNight first opens 34 hours after a world begins.
	tuesdayNight = `schedule: {windows: ["Tue 22:00-02:00"]}`
	firstNight   = "2027-03-02T22:00:00Z"
)

func withSettings(all ...string) string { return "settings: [" + strings.Join(all, ", ") + "]" }

// newUpkeepWorld has the smallest policy with settings or tasks.
func newUpkeepWorld(specs ...string) *world {
	GinkgoHelper()
	w := newDefaultWorld(append([]string{"version: null", tuesdayNight}, specs...)...)
	w.playSettings()
	return w
}

// playSettings has services that report what is applied, and cannot start with 1Mi.
func (w *world) playSettings() {
	w.others = func() {
		for _, o := range w.list(redis) {
			applied, _ := cluster.Field(o, "spec", "applied").(map[string]any)
			if w.frozen[o.GetName()] {
				continue
			}
			if applied["memory"] == "1Mi" || cluster.Field(o, "status", "memory") == "1Mi" {
				w.broken[o.GetName()] = applied["memory"] == "1Mi"
			}
			for name, value := range applied {
				if !cluster.Has(o, value, "status", name) {
					cluster.Set(o, value, "status", name)
					w.Store.Put(o)
				}
			}
		}
	}
}

func (w *world) applied(name, setting string) any {
	return cluster.Field(w.instance(name), "spec", "applied", setting)
}

// tenantEdits changes a spec, and lets the watch see it before any controller does.
func (w *world) tenantEdits(name, spec string) {
	w.patch(name, "spec: "+spec)
	w.watch(name)
	w.react()
}

// inNextWindow settles in the next window of tuesdayNight.
func (w *world) inNextWindow() {
	GinkgoHelper()
	opens := monday.Add(34 * time.Hour)
	for !opens.After(w.now) {
		opens = opens.Add(7 * day)
	}
	w.after(opens.Sub(w.now))
}

// toldCart lists the messages of the instance cart's Events with one reason.
func (w *world) toldCart(reason string) (messages []string) {
	for _, e := range w.list(cluster.Event) {
		if cluster.String(e, "involvedObject", "name") == "cart" && cluster.String(e, "reason") == reason {
			messages = append(messages, cluster.String(e, "message"))
		}
	}
	return messages
}

// havePending matches the names of the pending settings, each with its reason if it is held.
func havePending(entries ...string) OmegaMatcher {
	return WithTransform(func(s v1alpha1.RecordStatus) (got []string) {
		for _, p := range s.Pending {
			got = append(got, strings.TrimSpace(p.Name+" "+string(p.Reason)))
		}
		return got
	}, Equal(entries))
}

// haveRuns matches a history by kind and outcome, the newest first.
func haveRuns(runs ...string) OmegaMatcher {
	return WithTransform(func(s v1alpha1.RecordStatus) (got []string) {
		for _, run := range s.History {
			got = append(got, fmt.Sprint(run.Kind, " ", run.Outcome))
		}
		return got
	}, Equal(runs))
}

var _ = Describe("A setting", func() {
	var w *world
	BeforeEach(func() {
		w = newUpkeepWorld(withSettings(memorySetting, clientsSetting, diskSetting))
		w.add("cart", sized)
		w.settle()
	})

	It("is pinned at once, outside the window and without a run", func() {
		Expect(cluster.Field(w.instance("cart"), "spec", "applied")).To(And(HaveKeyWithValue("memory", "1Gi"), HaveLen(3)))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns(), havePending()))
		w.expectQuiet()
	})

	It("is pending from the edit until the window, where one run applies all", func() {
		w.tenantEdits("cart", "{memory: 2Gi, clients: 50}")
		Expect(w.toldCart("MaintenancePending")).To(HaveExactElements(
			"This is pending: memory from 1Gi to 2Gi, clients from 100 to 50. It will be applied in the window, at " + firstNight + " at the earliest"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), havePending("memory", "clients"), haveNextWindow(firstNight),
			say("pending: memory from 1Gi to 2Gi")))
		Expect(text.Time(w.status("cart").Pending[0].NotBefore.Time)).To(Equal(firstNight))
		w.settle()
		w.expectQuiet()
		Expect(w.applied("cart", "memory")).To(Equal("1Gi"))

		w.inNextWindow()
		Expect([]any{w.applied("cart", "memory"), w.applied("cart", "clients")}).To(HaveExactElements("2Gi", BeEquivalentTo(50)))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Reconfigure Succeeded"), havePending()))
		Expect(w.toldCart("MaintenancePending")).To(HaveLen(1))
		Expect(w.toldCart("MaintenancePendingCancelled")).To(BeEmpty())
		w.expectQuiet()
	})

	It("is cancelled by an edit that is taken back", func() {
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.tenantEdits("cart", "{memory: 1024Mi}")
		Expect(w.toldCart("MaintenancePendingCancelled")).To(HaveExactElements(ContainSubstring("memory from 1Gi to 2Gi")))
		w.inNextWindow()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns(), havePending()))
	})

	It("waits for the next run if it is edited during one", func() {
		w.edit("schedule: {always: true}")
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.tenantEdits("cart", "{memory: 3Gi}")
		Expect(w.toldCart("MaintenancePending")).To(ContainElement(ContainSubstring("2Gi to 3Gi. It will be applied by a later run")))
		Expect(w.applied("cart", "memory")).To(Equal("2Gi"))
		w.settle()
		Expect(w.applied("cart", "memory")).To(Equal("3Gi"))
		Expect(w.status("cart")).To(haveRuns("Reconfigure Succeeded", "Reconfigure Succeeded"))
	})

	It("is not written once the tenant has mended it during the backup", func() {
		w.edit("schedule: {always: true}", "backup: {k8up: {}}")
		w.tenantEdits("cart", "{disk: 1000Gi}")
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.tenantEdits("cart", "{disk: 100Gi}")
		w.settle()
		Expect(w.applied("cart", "disk")).To(Equal("100Gi"))
		Expect(w.status("cart")).To(haveRuns("Reconfigure Succeeded", "Reconfigure Cancelled"))
	})

	It("is rolled back if it fails, halts nobody else, and stays blocked until the tenant changes it", func() {
		w.add("shop", sized)
		w.settle()
		w.tenantEdits("cart", "{memory: 1Mi, disk: 20Gi}")
		w.now = w.now.Add(time.Minute)
		w.tenantEdits("shop", "{memory: 2Gi}")
		w.inNextWindow()
		Expect([]any{w.applied("cart", "memory"), w.applied("cart", "disk"), w.applied("shop", "memory")}).To(HaveExactElements("1Gi", "20Gi", "2Gi"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolledBack), haveRuns("Reconfigure RolledBack"), havePending("memory RolledBack"),
			say("memory=1Mi has failed in one run with disk")))
		Expect(w.fleet()).To(And(beUnhalted(), HaveField("Reason", BeEmpty())))

		w.tenantEdits("cart", "{clients: 200}")
		w.inNextWindow()
		Expect([]any{w.applied("cart", "memory"), w.applied("cart", "clients")}).To(HaveExactElements("1Gi", BeEquivalentTo(200)))
		w.tenantEdits("cart", "{memory: 4Gi}")
		w.inNextWindow()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), HaveField("BlockedSettings", BeEmpty())))
		Expect(w.applied("cart", "memory")).To(Equal("4Gi"))
	})
})
