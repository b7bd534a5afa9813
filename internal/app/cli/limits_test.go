package cli_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// asCLI makes the test binary be the CLI, so that it can run under limits of its own.
	asCLI = "RUN_AS_KUBECTL_MAINTENANCE"
	// The caps end a run that has no limit of its own. They are the function's shipped memory limit, and Crossplane's time for an Operation.
	memoryCapKiB = 512 << 10
	timeCap      = 2 * time.Minute
)

func TestMain(m *testing.M) {
	if os.Getenv(asCLI) == "" {
		os.Exit(m.Run())
	}
	if err := cli.New().Execute(); err != nil {
		fmt.Println("error:", err)
	}
}

// capped plans in a process that is killed if it takes too much memory or time. Only Linux enforces the first.
func capped(ctx context.Context, files string) string {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(ctx, timeCap)
	defer cancel()
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.CommandContext(ctx, "sh", "-c", fmt.Sprintf(`ulimit -d %d; exec "$0" plan -f - %s`, memoryCapKiB, now), self)
	cmd.Env, cmd.Stdin = append(os.Environ(), asCLI+"=1", "GOMEMLIMIT=350MiB"), strings.NewReader(files)
	out, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(out[:min(len(out), 2000)]))
	return string(out)
}

// repeating answers with a head, and then with parts until it has sent so many bytes or the client has had enough.
func repeating(head string, part func(i int) string, size int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		sent, err := io.WriteString(w, head)
		for i := 0; err == nil && sent < size; i++ {
			var n int
			n, err = io.WriteString(w, part(i))
			sent += n
		}
	}
}

func chart(i int) string {
	return fmt.Sprintf("  chart%d:\n%s", i, strings.Repeat("  - version: 1.0.0\n    description: "+strings.Repeat("x", 963)+"\n", 100))
}

const (
	helmIndex = "entries:\n  postgres:\n  - version: '16.10'\n"
	fromHelm  = "{helm: {url: 'http://ADDRESS', chart: postgres}}"
	fromOCI   = "{oci: {repository: 'ADDRESS/postgres', plainHTTP: true}}"
)

var _ = Describe("Under a cap on memory and time", Label("large"), func() {
	DescribeTable("a source", func(ctx SpecContext, source string, handler http.HandlerFunc, says string) {
		server := httptest.NewServer(handler)
		DeferCleanup(server.Close)
		files := strings.Replace(policyFile, `{list: [{version: "16.9"}, {version: "16.10"}]}`, strings.ReplaceAll(source, "ADDRESS", server.Listener.Addr().String()), 1)
		Expect(capped(ctx, files+instances(1))).To(MatchRegexp(says))
	},
		Entry("with a tag list that never ends is refused", fromOCI, repeating(`{"tags": [`, func(int) string { return strings.Repeat(`"1.0.0",`, 1000) }, math.MaxInt), "SourceUnavailable.*larger than"),
		Entry("with pages that never end is refused", fromOCI, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			page, _ := strconv.Atoi(r.URL.Query().Get("page"))
			w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, page+1))
			_, _ = fmt.Fprintf(w, `{"tags": ["1.%d"]}`, page)
		}), "SourceUnavailable.*pages do not end"),
		Entry("with 200,000 tags is refused", fromOCI, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			repeating(`{"tags": ["1"`, func(i int) string { return fmt.Sprintf(`,"16.%06d"`, i) }, 200_000*12)(w, r)
			_, _ = io.WriteString(w, "]}")
		}), "SourceUnavailable.*more than 100000 tags"),
		Entry("with an index of 50 MB works", fromHelm, repeating(helmIndex, chart, 50e6), `BackingUp .* 16\.9 +16\.10`),
		Entry("with an index of 1 GB is refused", fromHelm, repeating(helmIndex, chart, 1e9), "SourceUnavailable.*larger than 64 MiB"),
		Entry("with 1 GB on one line is refused", fromHelm, repeating(helmIndex+"  x: ", func(int) string { return strings.Repeat("x", 1<<16) }, 1e9), "SourceUnavailable"),
		Entry("that hangs is given up", fromHelm, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), "SourceUnavailable.*did not answer in time"))

	DescribeTable("a costly expression holds its instance", func(ctx SpecContext, expression string) {
		files := policyFile + fmt.Sprintf("  suspendWhen: [{reason: costly, expression: %q}]\n", expression) + instances(1)
		Expect(capped(ctx, files)).To(MatchRegexp("ExpressionFailed.*(cost limit|exceed)"))
	},
		Entry("by its loops", "lists.range(999).all(a, lists.range(999).all(b, lists.range(999).all(c, a + b + c >= 0)))"),
		Entry("by one long list", "lists.range(2000000000).size() == 0"),
		Entry("by a text that doubles", "'xx'"+strings.Repeat(".replace('x', 'xxxxxxxxxxxxxxxx')", 9)+" == ''"))

	It("huge annotations hold their instances, and no other", func(ctx SpecContext) {
		files := policyFile + instances(1)
		random := rand.New(rand.NewPCG(1, 1))
		for i := range 120 {
			var noise strings.Builder
			for noise.Len() < 250<<10 {
				noise.WriteString(strconv.FormatUint(random.Uint64(), 36))
			}
			files += annotated(fmt.Sprint("huge-", i), "~"+[]string{"window", "suspend", "target-time: now, ~target-version"}[i%3]+": x"+noise.String())
		}
		out := capped(ctx, files)
		Expect(out).To(And(ContainSubstring("121 instances, 1 would start now"), MatchRegexp(`db-0 +BackingUp`)))
		Expect(len(out)).To(BeNumerically("<", 121*1500))
	})

	It("YAML that expands without end is refused", func(ctx SpecContext) {
		bomb := "---\napiVersion: v1\nkind: ConfigMap\na0: &a0 [x]\n"
		for i := range 50 {
			bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
		}
		Expect(capped(ctx, policyFile+bomb)).To(MatchRegexp("error: .*document 2.*aliases expand"))
	})

	It("a fleet past the limit is refused, with the cure", func(ctx SpecContext) {
		Expect(capped(ctx, policyFile+instances(plan.MaxInstances+1))).To(ContainSubstring("more than 15000 instances, so nothing is changed; split them"))
	})
})
