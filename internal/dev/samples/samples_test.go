// Package samples_test compiles the product with the samples of CONTRIBUTING.md, and runs testdata/suite against it.
package samples_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "samples")
}

// sample matches a block of Go, whose first line names its file and, for a row, the row that follows it.
var sample = regexp.MustCompile("(?s)```go\n// (\\S+\\.go)(?:, before the row with ([^\n]+))?\n(.*?)```")

// withSamples returns the text of each file that a page adds or changes.
func withSamples(root, page string) map[string]string {
	GinkgoHelper()
	blocks := sample.FindAllStringSubmatch(page, -1)
	Expect(blocks).To(HaveLen(strings.Count(page, "```go")), "each block of Go must say in its first line where it goes")
	files := map[string]string{}
	for _, block := range blocks {
		path, next, code := filepath.Join(root, block[1]), block[2], block[3]
		Expect(files).NotTo(HaveKey(path))
		if next == "" {
			Expect(path).NotTo(BeAnExistingFile())
			files[path] = code
			continue
		}
		text := string(Must(os.ReadFile(path))) //nolint:gosec // The path is from our own page.
		Expect(strings.Count(text, next)).To(Equal(1), "how often %s has %s", block[1], next)
		before, _, _ := strings.Cut(text, next)
		line := strings.LastIndex(before, "\n") + 1
		files[path] = text[:line] + code + text[line:]
	}
	return files
}

func writeOverlay(dir string, files map[string]string) string {
	GinkgoHelper()
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(dir, fmt.Sprintf("%d.go", len(replace)))
		Expect(os.WriteFile(replace[path], []byte(text), 0o600)).To(Succeed())
	}
	overlay := filepath.Join(dir, "overlay.json")
	Expect(os.WriteFile(overlay, Must(json.Marshal(map[string]any{"Replace": replace})), 0o600)).To(Succeed())
	return overlay
}

var _ = It("The samples of CONTRIBUTING.md compile, and do what the page says", Label("large"), func(ctx SpecContext) {
	root, suite := Must(filepath.Abs("../../..")), Must(filepath.Abs("testdata/suite"))
	files := withSamples(root, string(Must(os.ReadFile(filepath.Join(root, "CONTRIBUTING.md")))))
	// The suite borrows the world of the functions' specs, and saves the time to compile those.
	for _, name := range []string{"world_test.go", "prometheus_test.go"} {
		files[filepath.Join(suite, name)] = string(Must(os.ReadFile(filepath.Join(root, "functions", name))))
	}

	args := []string{"test", "-overlay", writeOverlay(GinkgoT().TempDir(), files), "-vet=off", "-count=1", "-ldflags=-s -w"}
	// These are compiled anew for the samples, which takes less time without optimization.
	for _, part := range []string{"functions", "internal/app", "internal/decide", "internal/dev/samples", "internal/edge", "internal/model"} {
		args = append(args, "-gcflags=./"+part+"/...=-dwarf=false -N -l")
	}
	args = append(args, suite, "-ginkgo.no-color", "-ginkgo.fail-on-empty")
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = root
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
})
