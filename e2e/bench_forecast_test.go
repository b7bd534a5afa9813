package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
)

const forecastPolicy = `apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {timeZone: Europe/Zurich, windows: ["Mon-Thu 22:00-04:00"]}
  version:
    fieldPath: spec.version
    source: {list: [{version: 7.2.8}, {version: 7.2.9}, {version: 7.2.10}]}
    advisories:
      list:
        - {id: CVE-2026-1, severity: High, published: "2027-01-02", fixed: [7.2.9]}
        - {id: CVE-2026-2, severity: Medium, published: "2026-12-20", fixed: [7.2.10]}
      fixWithin: {High: 14d, Medium: 60d}
  backup: {k8up: {paths: "['/data/' + instance.metadata.name]"}}
  rollout:
    maxConcurrent: 10%
    waves: [{name: canary, size: 5%, soak: 1d}, {name: early, size: 25%, soak: 2d}, {name: rest}]
    spread: [{name: pair, by: instance.metadata.namespace, order: "instance.metadata.labels.role == 'primary' ? 1 : 0"}]
  rehearsal:
    when: instance.metadata.labels.tier == 'critical'
    copy: {spec: {version: "${current.version}", restoreFrom: "${backup.metadata.name}"}}
    restored: resource.?status.?restoredFrom.orValue('') == backup.metadata.name
`

// forecastFleet writes a file in which each tenant has a replica and a primary. One tenant in ten is rehearsed,
// and three in four are exposed to both advisories.
func forecastFleet(count int) (path string) {
	var out strings.Builder
	out.WriteString(forecastPolicy)
	for i := range count {
		tenant, tier, version := i/2, "standard", "7.2.8"
		if tenant%10 == 0 {
			tier = "critical"
		}
		if tenant%4 == 0 {
			version = "7.2.9"
		}
		fmt.Fprintf(&out, `---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: team-%d, name: cache-%d, labels: {tier: %s, role: %s}}
spec: {version: %s, size: small}
status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}
`, tenant, i, tier, []string{"replica", "primary"}[i%2], version)
	}
	path = filepath.Join(GinkgoT().TempDir(), "fleet.yaml")
	Expect(os.WriteFile(path, []byte(out.String()), 0o600)).To(Succeed())
	return path
}

// costOf runs the CLI, and gives what it has printed, its processor time and its peak memory.
func costOf(ctx context.Context, args ...string) (printed []byte, cpu, peakMiB float64) {
	var out, warnings strings.Builder
	cmd := env.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &out, &warnings
	Expect(cmd.Start()).To(Succeed())
	// What the kernel tells of a child that has ended includes its parent's memory.
	for now, runs := 0.0, true; runs; now, runs = bench.MemoryOf(cmd.Process.Pid, "VmHWM") {
		peakMiB = max(peakMiB, now)
		time.Sleep(20 * time.Millisecond)
	}
	Expect(cmd.Wait()).To(Succeed(), warnings.String)
	return []byte(out.String()), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peakMiB
}

func upgradesAll(printed []byte, count int) {
	var all []forecast.Forecast
	Expect(json.Unmarshal(printed, &all)).To(Succeed())
	expectAllUpgraded(all[0], count)
}

func expectAllUpgraded(f forecast.Forecast, count int) {
	upgraded := map[string]bool{}
	for _, run := range f.Runs {
		if run.Outcome == v1alpha1.OutcomeSucceeded && run.To.Version == "7.2.10" {
			upgraded[run.Instance] = true
		}
	}
	Expect(len(upgraded)).To(Equal(count)) //nolint:ginkgolinter // HaveLen would print the whole fleet.
	Expect(f.Assumptions).To(ContainElement(ContainSubstring("Each rehearsal takes")))
}

func fixesAll(printed []byte, count int) {
	var exposure view.Exposure
	Expect(json.Unmarshal(printed, &exposure)).To(Succeed())
	Expect(len(exposure.Items)).To(BeNumerically(">", count))
	for _, exposed := range exposure.Items {
		Expect(exposed.ExpectedAt).NotTo(BeZero(), exposed.Instance)
	}
}

func showsAll(printed []byte, count int) {
	_, data, _ := strings.Cut(string(printed), `<script id="data" type="application/json">`)
	var pages []struct{ Forecast forecast.Forecast }
	Expect(json.NewDecoder(strings.NewReader(data)).Decode(&pages)).To(Succeed())
	expectAllUpgraded(pages[0].Forecast, count)
}

var _ = Describe("A forecast of 4,000 instances with groups, advisories and rehearsals", Label("bench", "forecast"), Serial, func() {
	DescribeTable("against one of 400", func(ctx SpecContext, name, command string, check func([]byte, int)) {
		measure := func(count int) (cpu, peakMiB float64) {
			printed, cpu, peakMiB := costOf(ctx, append(strings.Fields(command), "-f", forecastFleet(count), "--now=2027-01-04")...)
			check(printed, count)
			return cpu, peakMiB
		}
		f, small := figures.Open(), min(benchFleet, 5000)*2/25
		// The small fleet is measured before and after the large one, so that a slow minute hits both.
		before, smallPeak := measure(small)
		large, peak := measure(10 * small)
		after, _ := measure(small)
		baseline := (before + after) / 2
		f.Note(name+"_peak_mib", peak)
		f.Note(name+"_baseline_peak_mib", smallPeak)
		f.Note(name+"_cpu_seconds", large)
		f.Note(name+"_baseline_cpu_seconds", baseline)
		f.Note(name+"_growth", large/baseline)
	},
		Entry("in simulate", "forecast", "simulate --output=json", upgradesAll),
		Entry("in exposure", "exposure", "exposure --output=json", fixesAll),
		Entry("in report", "report", "report --html", showsAll),
	)
})
