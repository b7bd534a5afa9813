package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("A policy that users copy", func() {
	const root, clean = "../../../", "Nothing found (policies: 1,"

	DescribeTable("passes validate", func(pattern string) {
		paths := Must(filepath.Glob(root + pattern))
		Expect(paths).NotTo(BeEmpty())
		for _, path := range paths {
			want := HavePrefix(clean)
			if strings.Contains(path, "appcat-redis") {
				// AppCat saves a dump, which K8up cannot load.
				want = And(HavePrefix("Nothing found but 1 warning"), ContainSubstring("cannot restore them"))
			}
			Expect(output(string(Must(os.ReadFile(path))), "validate")).To(want, path)
		}
	},
		Entry("among the examples", "operations/examples/*/policy.yaml"),
		Entry("in the example fleet", "operations/examples/fleet/fleet.yaml"),
		Entry("among the predecessors", "operations/predecessors/*/policy.yaml"))

	// A watch on all of a large fleet would take Crossplane past its memory limit.
	It("has Operations, which watch no instances unless it has settings", func() {
		paths := Must(filepath.Glob(root + "operations/*/*/policy.yaml"))
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "/gitops/") })
		Expect(paths).NotTo(BeEmpty())
		for _, path := range paths {
			policy := string(Must(os.ReadFile(path)))
			Expect(strings.Contains(policy, "\n  operations: {}\n")).To(Equal(!strings.Contains(path, "/examples/redis/")), path)
			watched := regexp.MustCompile(`(?m)^  name: .*\.instances$`).MatchString(output(policy, "init"))
			Expect(watched).To(Equal(strings.Contains(policy, "\n  settings:")), path)
		}
	})

	It("passes validate where a page shows it whole", func() {
		block, seen := regexp.MustCompile("(?s)```yaml\n(.*?)```"), 0
		for _, page := range append(Must(filepath.Glob(root+"docs/*.md")), Must(filepath.Glob(root+"*.md"))...) {
			for _, match := range block.FindAllStringSubmatch(string(Must(os.ReadFile(page))), -1) {
				if strings.Contains(match[1], "\nkind: MaintenancePolicy\n") {
					seen++
					Expect(output(match[1], "validate")).To(HavePrefix(clean), page)
				}
			}
		}
		Expect(seen).NotTo(BeZero())
	})
})
