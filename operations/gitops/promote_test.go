package gitops_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// fakeForge stands in for gh. It has at most one pull request, and logs what is done to it.
const fakeForge = `gh() {
  case $2 in
    list) cat "$RUNNER_TEMP/open" 2>/dev/null || true; return ;;
    create) echo 7 > "$RUNNER_TEMP/open" ;;
    close) rm "$RUNNER_TEMP/open" ;;
  esac
  echo "gh $*"
}
`

var _ = Describe("The scheduled promotion", func() {
	It("keeps one pull request in step with the patches", func(ctx SpecContext) {
		type workflow struct {
			Jobs map[string]struct{ Steps []struct{ Run string } }
		}
		home, step := GinkgoT().TempDir(), load[workflow]("promote/workflow.yaml").Jobs["promote"].Steps[2].Run
		shell := func(script string, env ...string) string {
			GinkgoHelper()
			cmd := exec.CommandContext(ctx, "bash", "-ec", script)
			cmd.Dir = home
			cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+home, "RUNNER_TEMP="+home, "FROM=test", "DIR=prod", "BRANCH=promote")
			out, err := cmd.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), string(out))
			return string(out)
		}
		shell(`git init -q -b main origin; cd origin; mkdir prod; echo old > prod/redis-up-to.yaml; git add .
			git -c user.name=a -c user.email=a@example.org commit -qm start`)
		job := func(patch, changes, outcome string) string {
			GinkgoHelper()
			return shell(`rm -rf work; git clone -q origin work; cd work
				echo "$PATCH" > prod/redis-up-to.yaml; echo "$CHANGES" > ../changes.txt
				`+fakeForge+step, "PATCH="+patch, "CHANGES="+changes, "OUTCOME="+outcome)
		}
		proposed := func() string { return shell("git -C origin show promote:prod/redis-up-to.yaml") }

		Expect(job("old", "", "success")).To(BeEmpty())
		Expect(job("cap", "  version.upTo: 7.2.8 → 7.2.10", "success")).To(HavePrefix("gh pr create --head promote --title Promote from"))
		Expect(proposed()).To(Equal("cap\n"))
		Expect(job("cap", "", "success")).To(BeEmpty())

		Expect(job("halt", "  halts 7.2.10: $(id) @all", "failure")).To(HavePrefix("gh pr edit 7 --title Halt in prod"))
		Expect(proposed()).To(Equal("halt\n"))
		Expect(string(Must(os.ReadFile(filepath.Join(home, "body.md"))))).To(Equal("      halts 7.2.10: $(id) @all\n"))

		Expect(job("old", "", "failure")).To(BeEmpty())
		Expect(job("old", "", "success")).To(HavePrefix("gh pr close 7"))
	})
})
