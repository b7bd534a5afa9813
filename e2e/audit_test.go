package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/inbox"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const auditedPolicy = `
version:
  fieldPath: spec.version
  minimumAge: 30d
  source: {list: [{version: 7.2.8}, {version: 7.2.10}], cacheFor: 1s}
  advisories: {osv: {ecosystem: Bitnami, package: redis, url: %q}, fixWithin: {Critical: 72h}, expedite: {skip: [MinimumAge], soak: 3s}}
backup: {k8up: {}}
rollout: {waves: [{name: canary, selector: {matchLabels: {env: test}}, soak: 7d}, {name: rest, approval: true}], maxConcurrent: 100%%}
notifications: {secretRef: {namespace: audited, name: receivers}, receivers: [{name: archive, format: CloudEvents, digestEvery: 0s}]}
`

var _ = Describe("The security team, the auditor and the tenant", Label("audit"), func() {
	It("see an advisory fixed in wave order, who approved it, and when their instance is next", func(ctx SpecContext) {
		feed, archive := NewFeed(OSVRecord("BIT-redis-2020-1", "Low", "2020-01-01T00:00:00Z", "introduced=0 fixed=6.0.0")), inbox.New()
		DeferCleanup(feed.Close)
		DeferCleanup(archive.Close)
		s := newScene("audited", fmt.Sprintf(auditedPolicy, feed.URL))
		apply("{apiVersion: v1, kind: Secret, metadata: {namespace: audited, name: receivers}, stringData: {archive: %s/archive}}", archive.URL)
		applyForSpec(shipped("admission/names.yaml"))
		s.add(demoservice.Instance{Name: "canary", Labels: map[string]string{"env": "test"}}, demoservice.Instance{Name: "cart"})
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonTooYoung))
		Expect(cli("exposure", s.name)).To(ContainSubstring("No instance is exposed, of 2 instances"))

		By("showing a tenant its own instance")
		apply("%s", shipped("chart/install/rbac.yaml"))
		Must(env.RunKubectl(ctx, "create", "rolebinding", "tenant", "-n", s.namespace("cart"), "--clusterrole", "function-maintenance:view-records", "--user", "tenant"))
		asTenant := func(args ...string) (string, error) { return env.CLI(ctx, append(args, "--as", "tenant")...) }
		Eventually(asTenant).WithArguments("status", "-n", s.namespace("cart")).
			Should(MatchRegexp(`audited-cart/cart +Waiting +TooYoung +7.2.8 +- +- +always`)) // No date is given before the approval.
		Expect(asTenant("explain", s.key("cart"))).To(And(ContainSubstring("as its record says: Waiting, TooYoung"), Not(ContainSubstring("Not before:"))))
		Expect(asTenant("explain", s.key("canary"))).Error().To(MatchError(ContainSubstring("name a namespace in which you have rights")))

		By("publishing an advisory")
		feed.Publish(OSVRecord("BIT-redis-2027-1", "Critical", text.Time(time.Now()), "introduced=7.0.0 fixed=7.2.10"))
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonApprovalNeeded))
		Expect(cliError("exposure", s.name)).To(MatchError(ContainSubstring("1 instance will miss a deadline: " + s.key("cart"))))

		By("telling kubectl wait that it waits, and status that a person is needed")
		waitFor := func(condition, timeout string, object ...string) error {
			_, err := env.RunKubectl(ctx, append([]string{"wait", "--for=condition=" + condition, "--timeout=" + timeout}, object...)...)
			return err
		}
		fleet, record := []string{"mfleet/" + s.name}, []string{"mrec/" + s.name + ".cart", "-n", s.namespace("cart")}
		for _, object := range [][]string{fleet, record} {
			Expect(waitFor("Ready", "1m", object...)).To(Succeed())
			Expect(waitFor("UpToDate", "1s", object...)).To(MatchError(ContainSubstring("timed out")))
		}
		Expect(cliError("status", s.name, "--check")).To(MatchError(ContainSubstring("ApprovalNeeded")))

		By("refusing a forged name")
		Must(env.RunKubectl(ctx, "create", "clusterrolebinding", "audited-ada", "--clusterrole", "cluster-admin", "--user", "ada"))
		forge := func(spec string) error {
			_, err := env.RunKubectl(ctx, "patch", "maintenancefleet", s.name, "--type=merge", "--dry-run=server", "-p", `{"spec": `+spec+`}`, "--as", "ada")
			return err
		}
		for _, spec := range []string{`{"approve": [{"target": "7.2.10", "by": "bob"}]}`, `{"approve": [{"target": "7.2.10"}]}`, `{"halt": [{"by": "bob"}]}`,
			`{"actions": [{"action": "Resume", "by": "bob"}]}`, `{"retry": [{"at": "2027-01-01T00:00:00Z", "by": "bob"}]}`} {
			Eventually(forge).WithArguments(spec).Should(MatchError(ContainSubstring("your own name in by, which is ada")), spec)
		}
		hotfix := cli("hotfix", s.name, "--version", "7.2.10", "--reason", "forged", "-o", "yaml")
		Expect(env.Apply(ctx, []byte(strings.Replace(hotfix, "reason: forged", "reason: forged\n        by: bob", 1)))).To(MatchError(ContainSubstring("request.by must be")))

		By("keeping each name")
		cli("rollout", "halt", s.name, "--reason", "=1+1")
		cli("rollout", "approve", s.name, "7.2.10", "--reason", "ticket 12", "--as", "ada")
		cli("rollout", "resume", s.name, "--as", "ada")
		Expect(waitFor("UpToDate", "3m", fleet...)).To(Succeed())
		Expect(waitFor("UpToDate", "1m", record...)).To(Succeed())
		Expect(s.status("cart")()).To(beUpToDateOn("7.2.10"))
		cli("status", s.name, "--check")
		run := s.status("cart")().History[0]
		Expect(run.StartedAt.Time).To(BeTemporally(">=", s.status("canary")().History[0].FinishedAt.Add(3*time.Second)))
		approved := ContainElement(And(HaveField("Action", v1alpha1.ActionApprove), HaveField("By", "ada"), HaveField("Reason", "ticket 12")))
		Expect(run.Actions).To(approved)
		Eventually(archive.News).WithArguments("/archive").Should(ContainElement(And(HaveField("Instance", s.key("cart")), HaveField("Kind", v1alpha1.NewsSucceeded),
			HaveField("Run.Actions", approved), HaveField("Run.Backup.Snapshots", Not(BeEmpty())))))
		Expect(cli("history", s.name, "-o", "csv")).To(And(ContainSubstring("approve 7.2.10,,,ada,"), ContainSubstring("'=1+1")))
		Expect(asTenant("history", "-n", s.namespace("cart"))).To(ContainSubstring("ada (approve), ada (resume)"))

		var exposure view.Exposure
		Expect(json.Unmarshal([]byte(cli("exposure", s.name, "-o", "json")), &exposure)).To(Succeed())
		Expect(exposure.Items).To(And(HaveLen(2), HaveEach(HaveField("Until", Not(BeZero())))))

		cli("hotfix", s.name, "--version", "7.2.10", "--reason", "again", "--as", "ada")
		Expect(s.fleet().Requests).To(ConsistOf(HaveField("By", "ada")))
	})
})
