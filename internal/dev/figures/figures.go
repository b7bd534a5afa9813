// Package figures keeps what the benchmarks measure in bin/bench.json. Nothing asserts a speed.
package figures

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// A Sheet has figures by their names.
type Sheet map[string]float64

// Open keeps the figures of an earlier run, so that a part of the benchmarks can be run alone.
func Open() Sheet {
	s := Sheet{}
	if earlier, err := os.ReadFile(path()); err == nil {
		gomega.Expect(json.Unmarshal(earlier, &s)).To(gomega.Succeed())
	}
	return s
}

func path() string { return filepath.Join(checkout.Root(), "bin", "bench.json") }

// Note stores a figure at once, so that a later failure does not lose it.
func (s Sheet) Note(name string, value float64) {
	s[name] = math.Round(value*1000) / 1000
	ginkgo.GinkgoWriter.Printf("%s: %g\n", name, s[name])
	gomega.Expect(os.MkdirAll(filepath.Dir(path()), 0o750)).To(gomega.Succeed())
	gomega.Expect(os.WriteFile(path(), append(testkit.Must(json.MarshalIndent(s, "", "  ")), '\n'), 0o600)).To(gomega.Succeed())
}
