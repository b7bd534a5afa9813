// Package bench is what the benchmarks on the test control plane share with those on the node.
package bench

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// SmallFleet is the largest whose ticks never end early.
const SmallFleet = plan.LargeFleet

// FleetSize is what make bench takes as FLEET. The names of the specs and the figures are for its default.
var FleetSize = func() int {
	size, err := strconv.Atoi(cmp.Or(os.Getenv("BENCH_FLEET"), "5000"))
	if err != nil || size <= SmallFleet || size%2 != 0 {
		panic("FLEET must be an even number above " + strconv.Itoa(SmallFleet) + ", where idle ticks begin to end early")
	}
	return size
}()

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
