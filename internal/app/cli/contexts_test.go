package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
)

var _ = Describe("--contexts", func() {
	const flaw = `list: [{id: CVE-1, severity: critical, published: "2027-01-01", fixed: ["16.10.0"]}], fixWithin: {critical: 30d}`
	BeforeEach(func() {
		policy := strings.NewReplacer(`"16.9"`, `"16.9.0"`, `"16.10"`, `"16.10.0"`).Replace(advised(flaw, ""))
		down, release := httptest.NewServer(nil), make(chan struct{})
		slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
		DeferCleanup(slow.Close)
		DeferCleanup(func() { close(release) })
		config := api.NewConfig()
		for name, url := range map[string]string{
			"test":  clusterWith(strings.Replace(policy, "maxConcurrent: 2", `halt: [{target: "16.10.0", reason: leaks}]`, 1)).url,
			"prod":  clusterWith(policy).url,
			"fixed": clusterWith(strings.Replace(policy, `fixed: ["16.10.0"]`, `fixed: ["16.8.0"]`, 1)).url,
			"other": clusterWith(strings.Replace(policy, "name: postgres", "name: mysql", 1)).url,
			"down":  strings.Replace(down.URL, "//", "//ada:hunter2@", 1), "slow": slow.URL,
		} {
			config.Clusters[name], config.Contexts[name] = &api.Cluster{Server: url}, &api.Context{Cluster: name}
		}
		down.Close()
		path := filepath.Join(GinkgoT().TempDir(), "config")
		Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
		GinkgoT().Setenv("KUBECONFIG", path)
	})
	ask := func(args ...string) ending {
		end := execute("", args...)
		GinkgoWriter.Println(end.Out, end.Err)
		end.Out = regexp.MustCompile(`  +`).ReplaceAllString(end.Out, " | ")
		return end
	}

	It("shows the status side by side, for contexts as people type them", Label("concurrent"), func() {
		end := ask("status", "--contexts", " test, prod,,test", "--contexts", "other")
		Expect(end).To(And(endWith(0, "postgres | test | prod | other\n", ""), endWith(0, "Halted | 16.10.0 | - | not found\n", ""),
			endWith(0, "mysql | test | prod | other\n", ""), endWith(0, "test: RolloutHalted: 16.10.0 was halted", "")))
		Expect(ask("status", "--contexts", "test,prod", "--check")).To(endWith(1, "Needs a person | NoTick", "context prod: a person is needed"))
	})

	It("shows the versions side by side", Label("concurrent"), func() {
		Expect(ask("versions", "--contexts", "test,prod", now)).To(
			endWith(0, "postgres | test | prod\n16.10.0 | target of 1, halted | target of 1\n16.9.0 | 1 running | 1 running\ntest: ", ""))
	})

	It("shows the exposure side by side, and fails as each cluster would", Label("concurrent"), func() {
		Expect(ask("exposure", "--contexts", "test,fixed,other,down", now)).To(
			endWith(1, "CVE-1 (Critical) | 1 exposed, 1 late | none found | not judged | unknown\n", "context test: 1 instance will miss"))
		Expect(ask("exposure", "--contexts", "fixed", now)).To(endWith(0, "Any advisory | none found\n", ""))
	})

	DescribeTable("shows a cluster as unknown, and fails", func(name, why string) {
		for _, command := range []string{"status", "versions", "exposure"} {
			end := ask(command, "postgres", "--contexts", "fixed,"+name)
			Expect(end).To(And(endWith(1, " | unknown\n", "context "+name+" is unknown"), endWith(1, why, why)))
			Expect(end.Out + end.Err).NotTo(ContainSubstring("hunter2"))
		}
	},
		Entry("that is down", "down", "cannot reach the cluster"),
		Entry("that lacks the policy", "other", `there is no MaintenancePolicy "postgres"`),
		Entry("that the kubeconfig lacks", "prdo", "no such context; it has 6 contexts: down, fixed"))

	It("gives up on a cluster that never answers", func() {
		Expect(ask("status", "--contexts", "slow", "--contexts-timeout", "1s")).To(
			endWith(1, "slow is unknown: it has not answered within 1s", ""))
	})

	It("has an entry for each cluster in JSON and in YAML", func() {
		var clusters []view.Cluster[[]view.Status]
		end := execute("", "status", "--contexts", "test,down", "-o", "json")
		Expect(end.Code).To(Equal(1))
		Expect(json.Unmarshal([]byte(end.Out), &clusters)).To(Succeed())
		Expect(clusters).To(HaveExactElements(
			And(HaveField("Context", "test"), HaveField("Unknown", ""), HaveField("Result", HaveValue(ConsistOf(HaveField("Halts", HaveLen(1)))))),
			And(HaveField("Context", "down"), HaveField("Unknown", Not(BeEmpty())), HaveField("Result", BeNil()))))
		Expect(yaml.YAMLToJSON([]byte(execute("", "status", "--contexts", "test,down", "-o", "yaml").Out))).To(MatchJSON(end.Out))
	})

	DescribeTable("refuses", func(why string, args ...string) {
		Expect(ask(append([]string{"status", "--contexts"}, args...)...)).To(And(endWith(1, "", why), HaveField("Out", "")))
	},
		Entry(nil, "names no context", " ,"),
		Entry(nil, "names no context", ""),
		Entry(nil, "write --contexts test,prod", "test,", "prod"),
		Entry(nil, "does not go with --context,", "test", "--context", "prod"),
		Entry(nil, "does not go with --token", "test", "--token", "x"),
		Entry(nil, "does not go with --watch", "test", "--watch"),
		Entry(nil, "does not go with --filename", "test", "-f", "-"),
		Entry(nil, "above zero", "test", "--contexts-timeout", "0s"))
})
