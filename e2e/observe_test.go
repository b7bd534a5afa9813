package e2e_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/inbox"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// tool skips a spec whose program cannot be installed. In CI it fails it.
func tool(path string, err error) string {
	GinkgoHelper()
	if err != nil && os.Getenv("CI") == "" {
		AddReportEntry("SKIPPED", err.Error())
		fmt.Printf("\nSKIPPED: %s: %v\n", CurrentSpecReport().FullText(), err)
		Skip(err.Error())
	}
	return Must(path, err)
}

// ruleFiles writes the specs of the shipped PrometheusRules as Prometheus reads them.
func ruleFiles(dir string) (paths []string) {
	for _, name := range []string{"chart/monitoring/alerts", "monitoring/giantswarm"} {
		var rule struct{ Spec json.RawMessage }
		Expect(yaml.Unmarshal([]byte(shipped(name+".yaml")), &rule)).To(Succeed())
		paths = append(paths, filepath.Join(dir, filepath.Base(name)+".rules.yaml"))
		Expect(os.WriteFile(paths[len(paths)-1], rule.Spec, 0o600)).To(Succeed())
	}
	return paths
}

// shippedQueries are all those of the rules and the dashboard, with Grafana's variables filled in.
func shippedQueries(policy string) (queries []string) {
	var collect func(any)
	collect = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, child := range node {
				collect(child)
			}
		case map[string]any:
			if query, ok := node["expr"].(string); ok {
				queries = append(queries, strings.NewReplacer("$policy", policy, "$__range", "1h", "workload-clusters", policy).Replace(query))
			}
			collect(slices.Collect(maps.Values(node)))
		}
	}
	for _, file := range []string{"chart/monitoring/alerts.yaml", "monitoring/giantswarm.yaml", "chart/monitoring/dashboard.json"} {
		var document any
		Expect(yaml.Unmarshal([]byte(shipped(file)), &document)).To(Succeed())
		collect(document)
	}
	return queries
}

// selectors finds each series that a query names, with its labels.
var selectors = regexp.MustCompile(`maintenance_\w+(\{[^}]*\})?`)

const observedPolicy = `
schedule: {always: true, notice: 3s}
version:
  fieldPath: spec.version
  source: {list: [{version: 7.2.51}, {version: 7.4.0}, {version: 8.0.0}%s]}
  endOfLife: {dates: [{cycle: "7.4", date: "2026-01-01"}]}
  advisories: {list: [{id: EXAMPLE-1, severity: High, published: "2026-01-01", fixed: [7.2.51]}], fixWithin: {High: 14d}}
settings: [{name: unused, desired: "null", fieldPath: spec.unused}]
tasks: [{name: unused, when: "false", set: {fieldPath: spec.restartedAt, value: now}}]
requests: {crossAllow: true, skipWaves: true}
backup: {none: {}}
rollout: {waves: [{name: canary, selector: {matchLabels: {env: test}}}, {name: rest, approval: true}], maxConcurrent: 100%%}
verify: {stableFor: 0s, timeout: 10s}
notices: [{name: owner, expression: "has(instance.metadata.labels.env)", message: "'ask <!channel> about ' + instance.metadata.name"}]
notifications:
  secretRef: {namespace: observed, name: receivers}
  receivers:
    - {name: bus, format: CloudEvents, digestEvery: 0s}
    - {name: chat, format: Slack, news: [Failed, Recovered, Notice], digestEvery: 0s}
    - {name: tenant, format: CloudEvents, selector: {matchLabels: {env: test}}, digestEvery: 0s}
    - {name: weekly, format: CloudEvents, selector: {matchLabels: {env: test}}, news: [Summary], summary: "%s"}
`

var _ = Describe("Observing", Label("observe"), func() {
	It("passes promtool's tests of the alerts and the recording rules", func(ctx SpecContext) {
		promtool, dir := tool(env.PrometheusTool(ctx, "promtool")), GinkgoT().TempDir()
		ruleFiles(dir)
		Expect(os.WriteFile(filepath.Join(dir, "test.yaml"), []byte(shipped("monitoring/alerts_test.yaml")), 0o600)).To(Succeed())
		out, err := exec.CommandContext(ctx, promtool, "test", "rules", filepath.Join(dir, "test.yaml")).CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(out))
	})

	// On a busy machine Crossplane may run one Operation twice. So a piece may be repeated with its id, as the docs say, but never told anew.
	It("tells each piece of news once, also after an outage, and gives Prometheus every series that is queried", func(ctx SpecContext) {
		// Without Prometheus the news is still tested, and the spec is skipped only at its end.
		var metrics promv1.API
		binary, noPrometheus := env.PrometheusTool(ctx, "prometheus")
		if noPrometheus == nil {
			process, address, err := env.StartPrometheus(ctx, binary, env.FunctionMetricsAddress, ruleFiles(GinkgoT().TempDir())...)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(process.Kill)
			metrics = promv1.NewAPI(Must(promapi.NewClient(promapi.Config{Address: address})))
		}
		in := inbox.New()
		DeferCleanup(in.Close)
		heard := func() (headlines []string) {
			seen := map[string]bool{}
			for _, entry := range in.News("/bus") {
				if !seen[entry.ID] {
					headlines, seen[entry.ID] = append(headlines, string(entry.Kind)+" "+cmp.Or(entry.Instance, entry.Target)), true
				}
			}
			return headlines
		}

		// A new outbox sends a Summary that was due in the last hour.
		summaryAt := time.Now().UTC().Format("Mon 15:04")
		s := newScene("observed", fmt.Sprintf(observedPolicy, "", summaryAt))
		s.add(demoservice.Instance{Name: "canary", Labels: map[string]string{"env": "test"}}, demoservice.Instance{Name: "shop"}, demoservice.Instance{Name: "old", Version: "7.4.0"})
		canary, shop, old := s.key("canary"), s.key("shop"), s.key("old")
		s.run()

		By("maintaining while the receivers' Secret is missing, and only after the notice")
		Eventually(s.status("canary")).Should(beUpToDateOn("7.2.51"))
		Eventually(s.events("canary")).Should(ContainElements("MaintenanceAnnounced", "MaintenanceStarted", "MaintenanceSucceeded", "MaintenanceNotice"))
		status := s.status("canary")()
		announced := status.News[slices.IndexFunc(status.News, func(n v1alpha1.News) bool { return n.Kind == v1alpha1.NewsUpcoming })]
		Expect(status.History[0].StartedAt.Time).To(BeTemporally(">=", announced.At.Add(3*time.Second)))
		Eventually(s.status("shop")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonApprovalNeeded))
		// A tick writes the record and the fleet in any order.
		Eventually(func() string { return cli("status", s.name) }).Should(MatchRegexp(`rest +\[#+\.+\] 1/2 .* 7\.2\.51 needs approval`))
		unblock := regexp.MustCompile(`To unblock it:\n  kubectl maintenance (.*)`).FindStringSubmatch(cli("explain", shop))
		Expect(unblock).To(HaveExactElements(Not(BeEmpty()), HavePrefix("rollout approve")))

		apply("{apiVersion: v1, kind: Secret, metadata: {namespace: observed, name: receivers}, "+
			"stringData: {bus: %[1]s/bus, chat: %[1]s/chat, tenant: %[1]s/tenant, weekly: %[1]s/weekly}}", in.URL)
		Eventually(heard).Should(ConsistOf("VersionAvailable 7.2.51", "VersionAvailable 8.0.0", "EndOfLife "+old, "Notice "+canary,
			"Upcoming "+canary, "Started "+canary, "Succeeded "+canary, "ApprovalNeeded 7.2.51"))
		Eventually(func() any { return in.News("/weekly") }).Should(ContainElement(
			And(HaveField("Summary.Instances", 1), HaveField("Summary.ExposureKnown", true))))

		By("maintaining while the receivers are down")
		in.Refuse(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
		cli(strings.Fields(unblock[1])...)
		s.annotate("old", v1alpha1.AnnotationTargetVersion, "8.0.0")
		s.annotate("old", v1alpha1.AnnotationTargetTime, text.Time(time.Now().Add(5*time.Second)))
		Eventually(s.status("shop")).Should(beUpToDateOn("7.2.51"))
		Eventually(func() string { out, _ := env.CLI(ctx, "doctor", s.name); return out }).Should(ContainSubstring("receiver bus: it answered 503"))
		Expect(Must(env.RunKubectl(ctx, "get", "maintenanceoutbox", s.name, "-o", "yaml"))).NotTo(ContainSubstring(in.Listener.Addr().String()))
		Eventually(s.status("old")).Should(beUpToDateOn("8.0.0"))
		in.Refuse(nil)

		By("rolling back, and halting")
		breakVersion("7.2.52")
		s.edit(fmt.Sprintf(observedPolicy, ", {version: 7.2.52}", summaryAt))
		Eventually(heard).Should(ContainElements("Upcoming "+shop, "Started "+shop, "Succeeded "+shop, "RolledBack "+canary, "Halted 7.2.52"))

		By("telling once of an instance that stays failed for 12 ticks, and once more when it recovers")
		breakVersion("7.2.53")
		s.patch("shop", "spec: {version: 7.2.53}")
		Eventually(s.status("shop")).Should(beIn(v1alpha1.PhaseFailed))
		for range 12 {
			s.tick()
		}
		Eventually(func() []string { return in.Bodies("/chat") }).Should(ContainElement(ContainSubstring("Failed, " + shop)))
		env.Service.Repair("7.2.53")
		Eventually(func() []string { return slices.Compact(in.Bodies("/chat")) }).Should(HaveExactElements(
			ContainSubstring(`ask \u0026lt;!channel\u0026gt; about canary`), ContainSubstring("Failed, "+shop), ContainSubstring("Recovered, "+shop)))
		Eventually(heard).Should(ContainElement("Recovered " + shop))
		deliveries, told := map[string]int{}, map[string]string{}
		for _, entry := range in.News("/bus") {
			what := fmt.Sprint(entry.Kind, entry.Instance, entry.Target, entry.Message)
			Expect(told[what]).To(BeElementOf("", entry.ID), "%s was told twice", what)
			told[what] = entry.ID
			deliveries[entry.ID]++
		}
		Expect(slices.Collect(maps.Values(deliveries))).To(HaveEach(BeNumerically("<=", 3)), "a piece that was delivered is not sent on and on")
		Expect(in.News("/weekly")).To(HaveEach(HaveField("ID", in.News("/weekly")[0].ID)))
		Expect(in.Bodies("/weekly")).NotTo(ContainElement(Or(ContainSubstring(shop), ContainSubstring(old))))
		Expect(in.Headlines("/tenant")).To(And(ContainElement("RolledBack "+canary), HaveEach(Or(HaveSuffix(canary), HavePrefix("VersionAvailable")))))
		Expect(cli("history", s.name, "--outcome", "rolledback")).To(MatchRegexp(canary + ` +7\.2\.51 → 7\.2\.52 +RolledBack`))
		Expect(cli("versions", s.name)).To(ContainSubstring("7.2.52 is halted"))

		By("asking Prometheus")
		tool(binary, noPrometheus)
		value := func(query string) func() string {
			return func() string {
				result, _, err := metrics.Query(ctx, query, time.Now())
				Expect(err).NotTo(HaveOccurred(), query)
				return result.String()
			}
		}
		upgrades := value(`maintenance_runs_total{policy="observed", kind="Upgrade"} > 0`)
		counted := And(MatchRegexp(`outcome="Succeeded".* => 3 `), MatchRegexp(`outcome="RolledBack".* => 1 `))
		Eventually(upgrades).Should(counted)
		Expect(value(`ALERTS{alertname="MaintenanceRolloutHalted", policy="observed"}`)()).To(ContainSubstring(`target="7.2.52"`))
		queries := shippedQueries(s.name)
		Expect(len(queries)).To(BeNumerically(">", 30))
		// These are of troubles that this fleet has not had. The same series with other values stand for them.
		had := strings.NewReplacer(`"RollbackFailed"`, `"VerificationFailed"`, `reason!="RollbackFailed"`, `reason!="x"`, `reason!="RolloutHalted"`, `reason!="x"`,
			`reason="Outage"`, `reason="RolloutHalted"`, `reason!~"RolloutHalted|Outage|ApprovalNeeded"`, `reason!="x"`, `"rejected"`, `"landed"`, `RequestRefused|`, `ApprovalNeeded|Scheduled|`,
			"task_deadline_timestamp_seconds", "tasks_due")
		for _, query := range queries {
			value(query)()
			for _, selector := range selectors.FindAllString(had.Replace(query), -1) {
				series, _, err := metrics.Series(ctx, []string{selector}, time.Now().Add(-time.Hour), time.Now())
				Expect(series, err).NotTo(BeEmpty(), selector)
			}
		}

		By("keeping the counters over a restart, and dropping the series of an instance that is gone")
		Expect(env.Function.Restart(ctx)).To(Succeed())
		Expect(env.Client.Delete(ctx, s.live("old"))).To(Succeed())
		Eventually(value(`count(maintenance_instance_info{policy="observed"})`)).Should(ContainSubstring("=> 2 "))
		Expect(upgrades()).To(counted)
	})

	It("foresees the order and the outcomes of a real rollout", func() {
		s := newScene("foreseen", offering("7.2.61", "7.4.61")+`
backup: {k8up: {}}
rollout: {maxConcurrent: 1, waves: [{name: canary, selector: {matchLabels: {env: test}}}, {name: rest}]}
verify: {stableFor: 0s, timeout: 10s}`)
		breakVersion("7.4.61")
		test := map[string]string{"env": "test"}
		s.add(demoservice.Instance{Name: "a", Labels: test}, demoservice.Instance{Name: "b", Labels: test, Version: "7.4.0"},
			demoservice.Instance{Name: "c"}, demoservice.Instance{Name: "d"}, demoservice.Instance{Name: "e", Version: "7.4.0"},
			demoservice.Instance{Name: "f", Annotations: map[string]string{v1alpha1.AnnotationSuspend: "true"}})
		apply("%s", s.policy())
		var forecasts []forecast.Forecast
		var foreseen []string
		// A new composite can turn unready again for a moment, and a forecast takes it to stay so.
		Eventually(func() []string {
			forecasts, foreseen = nil, nil
			Expect(json.Unmarshal([]byte(cli("simulate", s.name, "--for", "1d", "--fail", "7.4.61", "-o", "json")), &forecasts)).To(Succeed())
			for _, run := range forecasts[0].Runs {
				foreseen = append(foreseen, fmt.Sprint(run.Instance, " ", run.To.Version, " ", run.Outcome))
			}
			return foreseen
		}).WithPolling(2 * time.Second).Should(And(HaveLen(4), ContainElement(s.key("b")+" 7.4.61 RolledBack")))
		Expect(s.records()).To(BeEmpty())

		s.run()
		Eventually(func() (happened []string) {
			var history []view.PastRun
			Expect(json.Unmarshal([]byte(cli("history", "-o", "json")), &history)).To(Succeed())
			for _, run := range slices.Backward(history) {
				if run.Policy == s.name {
					happened = append(happened, fmt.Sprint(run.Instance, " ", run.To.Version, " ", run.Outcome))
				}
			}
			return happened
		}).WithPolling(2 * time.Second).WithTimeout(3 * time.Minute).Should(Equal(foreseen))
		Expect(forecasts[0].Never).To(HaveLen(3))
		for _, never := range forecasts[0].Never {
			_, name := names.Split(never.Instance)
			Eventually(s.status(name)).Should(HaveField("Reason", never.Reason))
		}
	})
})
