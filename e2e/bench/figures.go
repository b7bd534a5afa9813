// Package bench is what the benchmarks on the test control plane share with those on the node.
package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// SmallFleet is the largest whose ticks never end early.
const SmallFleet = 500

// FleetSize is what make bench takes as FLEET. The names of the specs and the figures are for its default.
var FleetSize = func() int {
	size, err := strconv.Atoi(cmp.Or(os.Getenv("BENCH_FLEET"), "5000"))
	if err != nil || size <= SmallFleet || size%2 != 0 {
		panic("FLEET must be an even number above " + strconv.Itoa(SmallFleet) + ", where idle ticks begin to end early")
	}
	return size
}()

// Figures are written to bin/bench.json. Nothing asserts a speed.
type Figures map[string]float64

// NewFigures keeps those of an earlier run, so that a part of the benchmarks can be run alone.
func NewFigures() Figures {
	f := Figures{}
	if earlier, err := os.ReadFile(figuresPath()); err == nil {
		gomega.Expect(json.Unmarshal(earlier, &f)).To(gomega.Succeed())
	}
	return f
}

func figuresPath() string { return filepath.Join(machine.Root(), "bin", "bench.json") }

// Note stores a figure at once, so that a later failure does not lose it.
func (f Figures) Note(name string, value float64) {
	f[name] = math.Round(value*1000) / 1000
	ginkgo.GinkgoWriter.Printf("%s: %g\n", name, f[name])
	gomega.Expect(os.MkdirAll(filepath.Dir(figuresPath()), 0o750)).To(gomega.Succeed())
	gomega.Expect(os.WriteFile(figuresPath(), append(testkit.Must(json.MarshalIndent(f, "", "  ")), '\n'), 0o600)).To(gomega.Succeed())
}

// MemoryOf is a process's resident memory now (VmRSS) or at its highest (VmHWM). Only Linux tells them.
func MemoryOf(pid int, field string) (mib float64, known bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, false
	}
	return testkit.Must(strconv.ParseFloat(string(match[1]), 64)) / 1024, true
}

// CPUSecondsOf is what a process has used, or 0 where there is no /proc.
func CPUSecondsOf(pid int) float64 {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		return (testkit.Must(strconv.ParseFloat(fields[13], 64)) + testkit.Must(strconv.ParseFloat(fields[14], 64))) / 100
	}
	return 0
}
