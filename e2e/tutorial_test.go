package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var (
	// tutorialBlock matches a fenced block, and the block of text right after it, which is its output.
	tutorialBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```\n(?:\n```text\n(.*?)```\n)?")
	// varying matches what differs from one reader to the next: a time, an age at the end of a line, and how long a run took.
	varying = regexp.MustCompile(`(?m)\d{4}-\d\d-\d\dT[\d:]+Z|  (\d+[ms])+(  |$)`)
)

func withoutTimes(output string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(output, " VARIES ")), " ")
}

// makeCluster runs the program of make cluster, and returns a directory with the bin that it leaves in a checkout.
// The checkout's own bin/kubeconfig may belong to a cluster that someone is using.
func makeCluster(ctx SpecContext) string {
	GinkgoHelper()
	dir, bin := GinkgoT().TempDir(), filepath.Join(checkout.Root(), "bin")
	program := filepath.Join(dir, "cluster")
	Must(machine.Command{Path: "go", Args: []string{"build", "-o", program, "./e2e/cmd/cluster"}, Dir: checkout.Root(),
		Env: append(os.Environ(), machine.CompilerGC)}.Output(ctx))

	cmd := exec.Command(program, "-kubeconfig-out", filepath.Join(dir, "bin", "kubeconfig")) //nolint:noctx // It ends by Ctrl-C.
	cluster := Must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { Eventually(cluster.Signal(syscall.SIGINT)).Should(gexec.Exit(0)) })
	Eventually(ctx, cluster).WithTimeout(20 * time.Minute).Should(gbytes.Say("The cluster is ready"))
	for _, tool := range []string{"kubectl", "kubectl-maintenance"} {
		Expect(os.Symlink(filepath.Join(bin, tool), filepath.Join(dir, "bin", tool))).To(Succeed())
	}
	return dir
}

var _ = It("The commands of Your first policy do what the page says", Label("tutorial", "slow"), func(ctx SpecContext) {
	page := string(Must(machine.ReadFile(checkout.Root(), "docs/first-policy.md")))
	blocks := tutorialBlock.FindAllStringSubmatch(page, -1)
	Expect(blocks[0][2]).To(Equal("make cluster\n"))
	dir := makeCluster(ctx)

	var exports string
	paste := func(commands string) (string, error) {
		return machine.Command{Path: "/bin/sh", Args: []string{"-ec", exports + commands}, Dir: dir,
			Env: []string{"PATH=/usr/bin:/bin", "HOME=" + dir}}.Output(ctx)
	}
	for _, block := range blocks[1:] {
		language, text, printed := block[1], block[2], block[3]
		first, _, _ := strings.Cut(text, "\n")
		By(first)
		switch {
		case language == "yaml":
			Expect(os.WriteFile(filepath.Join(dir, strings.TrimPrefix(first, "# ")), []byte(text), 0o600)).To(Succeed())
		case language != "sh":
			Fail("a block must be a file, commands, or the output right after them")
		case strings.HasPrefix(text, "export "):
			exports += text
		case printed == "":
			GinkgoWriter.Print(Must(paste(text)))
		default:
			// These commands only read. One record may be a tick behind another, which a person is too slow to see.
			var output string
			Eventually(func() (_ string, err error) {
				output, err = paste(text)
				return withoutTimes(output), err
			}).WithTimeout(30*time.Second).WithPolling(2*time.Second).Should(Equal(withoutTimes(printed)), func() string { return output })
			GinkgoWriter.Print(output)
		}
	}

	By("checking what the page says in words")
	Expect(paste("kubectl maintenance history redis shop/cart")).To(And(ContainSubstring("7.2.11 → 7.2.8"), Not(ContainSubstring("7.2.99"))))
	Expect(paste("kubectl maintenance status redis")).To(ContainSubstring("7.2.99 is halted"))
	Expect(paste("cat draft.yaml")).To(And(ContainSubstring("mode: Observe"), ContainSubstring("minimumAge: 7d")))
	findings, err := paste("kubectl maintenance validate -f draft.yaml")
	Expect(err).To(HaveOccurred())
	Expect(findings).To(ContainSubstring("<fill in>"))
	findings, err = paste("kubectl maintenance doctor")
	Expect(err).To(HaveOccurred())
	Expect(findings).To(And(ContainSubstring("RolloutHalted"), ContainSubstring("cure: ")))
})
