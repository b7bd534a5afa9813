package functions_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("Another Go module", func() {
	It("compiles with every name that doc.go promises", Label("large"), func(ctx SpecContext) {
		const ours = "github.com/function-maintenance/function-maintenance"
		checkout, module := Must(filepath.Abs("..")), Must(os.OpenRoot(GinkgoT().TempDir()))
		DeferCleanup(module.Close)
		// With the checkout's own requirements, all that it needs is in the module cache and the build cache.
		for _, path := range []string{"../go.mod", "../go.sum", "testdata/outside/outside.go"} {
			Expect(module.WriteFile(filepath.Base(path), Must(os.ReadFile(path)), 0o600)).To(Succeed())
		}
		for _, args := range [][]string{
			{"mod", "edit", "-module=example.org/outside", "-require=" + ours + "@v0.0.0", "-replace=" + ours + "=" + checkout},
			{"build", "."}, // It is no main package, so nothing is linked.
		} {
			cmd := exec.CommandContext(ctx, "go", args...)
			cmd.Dir, cmd.Env = module.Name(), append(os.Environ(), "GOPROXY=off", "GOWORK=off")
			output, err := cmd.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
		}
	})
})
