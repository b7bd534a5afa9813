package functions_test

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A tenant does all that its annotations and its spec allow, between each tick's read and its writes, and after them.
var _ = DescribeTable("A hostile tenant gets no write elsewhere, no change without a backup, and no slot past its deadlines", func(meddle func(w *world, turn int) string) {
	w := newWorld("backup: {k8up: {}, timeout: 5m}", "verify: {timeout: 5m}", "rollout: {maxConcurrent: 1, haltAfter: 10}")
	w.add("hostile")
	w.until("hostile", beIn(v1alpha1.PhaseBackingUp))
	w.add("neighbour", annotation("suspend", "true"))
	neighbour := w.instance("neighbour")

	// The backup, the write and a late one, verification with one more spell, and the same again for a rollback.
	const allDeadlines = 5*time.Minute + 2*(plan.ApplyTimeout+plan.LateWriteGrace+5*time.Minute+2*time.Minute)
	granted := map[string]time.Time{}
	for turn := range 120 {
		writes := Must(w.Run(context.Background(), w.tickSpec())).Writes
		if patch := meddle(w, turn); patch != "" {
			w.patch("hostile", patch)
		}
		for _, write := range writes {
			switch t := cluster.TypeOf(write); {
			case t == redis && cluster.String(write, "spec", "version") != w.status("hostile").Run.From.Version:
				Expect(w.status("hostile").Run.Backup.Snapshots).NotTo(BeEmpty())
				fallthrough
			case t == redis, t == policy.K8upBackup:
				Expect(write.GetNamespace()).To(Equal("hostile"))
			default:
				Expect(t).To(BeElementOf(cluster.Record, cluster.Fleet, cluster.Event))
			}
			_ = w.Store.Apply(write) // The tenant makes many fail.
		}
		for _, slot := range w.fleet().Slots {
			granted[slot.ID] = cmp.Or(granted[slot.ID], w.now)
			Expect(w.now.Sub(granted[slot.ID])).To(BeNumerically("<=", allDeadlines))
		}
		w.react()
		w.now = w.now.Add(time.Minute)
	}
	Expect(granted).NotTo(BeEmpty())
	Expect(w.instance("neighbour")).To(Equal(neighbour))
},
	Entry("by forging our stamp", func(w *world, turn int) string {
		return annotation("last-write", plan.StampOf(cmp.Or(w.status("hostile").Run, &v1alpha1.Run{}), []plan.Direction{plan.Forward, plan.Back, plan.Start}[turn%3]))
	}),
	Entry("by forging it once, before the backup is proven", func(w *world, turn int) string {
		return map[bool]string{true: annotation("last-write", plan.StampOf(cmp.Or(w.status("hostile").Run, &v1alpha1.Run{}), plan.Forward))}[turn == 0]
	}),
	Entry("by making every write lose its race", func(_ *world, turn int) string { return fmt.Sprintf("spec: {noise: %d}", turn) }),
	Entry("by suspending and resuming", func(_ *world, turn int) string { return annotation("suspend", strconv.FormatBool(turn%7 == 4)) }),
	Entry("by flapping", func(w *world, turn int) string {
		w.broken["hostile"] = w.version("hostile") == "7.2.10" && turn%2 == 0
		return ""
	}),
	Entry("by asking for an upgrade at once", func(_ *world, turn int) string {
		return map[int]string{0: annotation("target-version", "7.2.9"), 1: annotation("target-time", "2027-03-01T12:00:00Z")}[turn]
	}),
	Entry("by pointing at the neighbour", func(_ *world, turn int) string {
		return map[int]string{0: annotation("instance", "neighbour/neighbour"),
			1: "spec: {namespace: neighbour, resourceRef: {apiVersion: db.example.org/v1, kind: Redis, name: neighbour}, claimRef: {name: neighbour, namespace: neighbour}}"}[turn]
	}))
