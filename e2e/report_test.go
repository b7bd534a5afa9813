package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// The picture is made anew by: go tool ginkgo --focus 'in a browser' ./e2e -- -picture "$PWD/docs/report.png"
var picture = flag.String("picture", "", "the file for a picture of the report, as in docs/report.png")

const hostile = `</script><img src=x onerror="document.title='broken'">`

// reportFleet is a List of instances on two release lines, with records that have a past. Only one line has an upgrade.
func reportFleet(count, due int) string {
	var out strings.Builder
	out.WriteString(`apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {timeZone: Europe/Zurich, windows: ["Mon-Thu 22:00-04:00"], freezes: [{name: sale, from: "2027-01-11", until: "2027-01-13"}]}
  version:
    fieldPath: spec.version
    source: {list: [{version: 7.2.10}, {version: 7.4.2}]}
    advisories:
      list:
        - {id: EXAMPLE-2027-2, severity: High, published: "2027-01-03", fixed: [7.2.10, 7.4.1]}
        - {id: EXAMPLE-2026-1, severity: Critical, published: "2026-11-30", fixed: [7.2.9, 7.4.0]}
      fixWithin: {Critical: 72h, High: 14d}
  rollout: {waves: [{name: canary, size: 5%, soak: 2d}, {name: rest}]}
`)
	for i := range count {
		version, annotations := map[bool]string{true: "7.2.9", false: "7.4.2"}[i < due], "{}"
		if i == 7 {
			annotations = fmt.Sprintf(`{%s: "true", %s: %q}`, v1alpha1.AnnotationSuspend, v1alpha1.AnnotationSuspendReason, hostile)
		}
		fmt.Fprintf(&out, `---
{apiVersion: db.example.org/v1, kind: Redis, metadata: {namespace: team-%[1]d, name: cache-%[2]d, annotations: %[4]s}, spec: {version: %[3]s},
 status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}}
---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: team-%[1]d, name: redis.cache-%[2]d},
 spec: {policy: redis, instance: {apiVersion: db.example.org/v1, kind: Redis, name: cache-%[2]d}},
 status: {lastRestored: {at: "2026-11-30T10:00:00Z", backup: drill}, history: [{kind: Upgrade, from: {version: 7.2.8}, to: {version: %[3]s}, outcome: Succeeded, startedAt: "2026-12-01T21:00:00Z", finishedAt: "2026-12-01T21:09:00Z",
  phases: [{phase: BackingUp, at: "2026-12-01T21:00:00Z"}, {phase: Applying, at: "2026-12-01T21:05:00Z"}, {phase: Verifying, at: "2026-12-01T21:06:00Z"}]}]}}
`, i%50, i, version, annotations)
	}
	return out.String()
}

var _ = Describe("The report in a browser", Label("observe"), func() {
	It("shows 5,000 instances, filters them, keeps tenants' text as text, and loads nothing", func(ctx SpecContext) {
		binary, dir := tool(env.Chromium(ctx)), GinkgoT().TempDir()
		files, path := filepath.Join(dir, "fleet.yaml"), filepath.Join(dir, "report.html")
		Expect(os.WriteFile(files, []byte(reportFleet(5000, 200)), 0o600)).To(Succeed())
		cli("report", "--html", "--to", path, "-f", files, "--now", "2027-01-04T09:00:00Z", "--for", "2w")

		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(binary), chromedp.WindowSize(1400, 1000),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
			chromedp.Flag("no-proxy-server", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		allocator, stop := chromedp.NewExecAllocator(ctx, options...)
		defer stop()
		tab, closeTab := chromedp.NewContext(allocator)
		defer closeTab()
		text := func(expression string) string {
			GinkgoHelper()
			return Must(chromedp.Run(tab, chromedp.Evaluate[string]("String("+expression+")")))
		}
		of := func(selector string) string {
			return text(fmt.Sprintf("document.querySelector(%q).innerText", selector))
		}
		count := func(selector string) string {
			return text(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
		}
		Expect(chromedp.Do(tab, chromedp.Navigate("file://"+path))).To(Succeed())

		Expect(of("#tiles")).To(MatchRegexp(`5,000\s+Instances\s+4,800\s+Up to date`))
		Expect(of("#ends")).To(HavePrefix("199 runs; the last ends on"))
		Expect(of("#timeline")).To(And(ContainSubstring("sale"), ContainSubstring("canary"), ContainSubstring("→ 7.2.10")))
		Expect(count("#timeline .window")).To(Equal("8"))
		Expect(of("#spread")).To(MatchRegexp(`7\.4\.2\s+4,800\s+7\.2\.9\s+200`))
		Expect(count("#past tbody tr:first-child .bar i")).To(Equal("3"))
		Expect(text(`getComputedStyle(document.querySelector(".track")).position`)).To(Equal("relative"), "the style passes the security policy")
		Expect(strconv.Atoi(count("*"))).To(BeNumerically("<", 1500))

		Expect(of("#advisories tbody")).To(MatchRegexp(`EXAMPLE-2027-2\s+High\s+200\s+0\s+7.2.10\s+Sun 17 Jan.*not for all\s+team-7/cache-7\s+EXAMPLE-2026-1\s+Critical\s+0\s+5,000`))
		if *picture != "" {
			Expect(os.WriteFile(*picture, Must(chromedp.Run(tab, chromedp.CaptureScreenshot())), 0o600)).To(Succeed())
		}

		first := of("#instances tbody")
		Expect(chromedp.Do(tab, chromedp.Click("#instances-pages .next"))).To(Succeed())
		Expect(of("#instances-pages")).To(ContainSubstring("2 of 100"))
		Expect(of("#instances tbody")).NotTo(Equal(first))

		Expect(chromedp.Do(tab, chromedp.SendKeys("#version", "7.2"))).To(Succeed())
		Expect(of("#instances-count")).To(Equal("200"))
		Expect(chromedp.Do(tab, chromedp.SendKeys("#search", "SUSPENDED"))).To(Succeed())
		Expect([]string{of("#instances-count"), of("#past-count"), of("#ends")}).To(Equal([]string{"1", "1", "0 runs"}))
		Expect(of("#instances tbody")).To(And(ContainSubstring("team-7/cache-7"), ContainSubstring(hostile), ContainSubstring("waits for a person"), ContainSubstring("30 November 2026")))
		Expect([]string{count("img"), text("document.title"), text(`performance.getEntriesByType("resource").length`)}).To(Equal([]string{"0", "Maintenance report", "0"}))
	})
})
