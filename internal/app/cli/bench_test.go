package cli_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// fleetOf is a policy with three waves, and instances that share its window or each have one of their own.
func fleetOf(count int, ownWindows bool, maxConcurrent string) string {
	var out strings.Builder
	fmt.Fprintf(&out, `apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {timeZone: Europe/Zurich, windows: ["Mon-Thu 22:00-04:00"]}
  version: {fieldPath: spec.version, source: {list: [{version: 7.2.8}, {version: 7.2.10}]}}
  backup: {k8up: {}}
  rollout: {maxConcurrent: %s, waves: [{name: canary, size: 5%%, soak: 1d}, {name: early, size: 25%%, soak: 2d}, {name: rest}]}
`, maxConcurrent)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		window := ""
		if ownWindows {
			window = fmt.Sprintf("%s %02d:%02d+2h", time.Weekday(random.IntN(6)), (21+random.IntN(8))%24, random.IntN(60))
		}
		fmt.Fprintf(&out, `---
apiVersion: db.example.org/v1
kind: Redis
metadata: {namespace: team-%d, name: cache-%d, annotations: {%s: %q}}
spec: {version: 7.2.8}
status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}
`, i%40, i, v1alpha1.AnnotationWindow, window)
	}
	return out.String()
}

// BenchmarkSimulate foresees 30 days of 1,000 instances.
func BenchmarkSimulate(b *testing.B) {
	for _, fleet := range []struct{ name, files string }{
		{"shared-window", fleetOf(1000, false, "10%")},
		{"own-windows", fleetOf(1000, true, "10%")},
		{"two-at-a-time", fleetOf(1000, false, "2")},
	} {
		b.Run(fleet.name, func(b *testing.B) {
			for b.Loop() {
				out, err := run(fleet.files, "simulate", "--for=30d", "--now=2027-01-04")
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(strings.Count(out, " Succeeded\n")), "upgrades")
			}
		})
	}
}
