package pods_test

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gomodule/redigo/redis"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

const (
	restrictedPod = "securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}"
	restricted    = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}"
	withinQuota   = "resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {cpu: 500m, memory: 64Mi}}"
)

// noting is a Job that adds a word to a list in the instance.
func noting(word, image string, containerFields ...string) string {
	return fmt.Sprintf(`{spec: {template: {spec: {%s, containers: [{name: note, image: %q,
  command: [redis-cli, -e, -h, "${instance.metadata.name}", RPUSH, jobs, %s], %s}]}}}}`, restrictedPod, image, word, strings.Join(containerFields, ", "))
}

var _ = Describe("The example for a StatefulSet", Label("statefulset"), SpecPriority(1), func() {
	const image = "docker.io/library/redis:7.2.11"
	underQuota := func(name string) *scene {
		s := newScene(name)
		apply(name, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: tenant}, spec: {hard: {requests.cpu: 1, requests.memory: 1Gi, limits.cpu: 4, limits.memory: 1Gi}}}")
		return s
	}

	It("lets a release that does not start reach one canary, which serves again by itself, and then takes a good one", Label("rollback"), func() {
		s := newScene("redis")
		clients := map[string]*writer{"cart": s.addRedis("cart"), "queue": s.addRedis("queue")}
		s.maintain(example("statefulset"), offering(brokenRedis), givingUpAfter("45s"))
		canary, spared := s.expectOneCanary(brokenRedis, "cart", "queue")
		clients[canary].expectServed()
		s.redis(canary).expectToRun("7.2.8")
		s.expectUntouched("statefulset/" + spared)

		s.maintain(example("statefulset"), offering("7.2.11"))
		cli("rollout", "retry", s.name, s.name+"/"+canary)
		for name, runs := range map[string]int{canary: 2, spared: 1} {
			Expect(s.outcome(name, runs)).To(And(endAs(v1alpha1.OutcomeSucceeded), HaveField("Backup.Name", Not(BeEmpty()))))
			s.redis(name).expectToRun("7.2.11")
		}
	})

	It("without its hook, offers the cure first, and explain names an image that cannot be pulled", Label("cure"), func() {
		s := newScene("unhooked")
		client := s.addRedis("cart")
		s.maintain(example("statefulset"), "hooks: null", offering("7.2.98"), givingUpAfter("20s"))
		Eventually(s.status("cart")).Should(HaveField("Reason", v1alpha1.ReasonRollbackFailed))
		Expect(s.status("cart")().Message).To(ContainSubstring("should first replace the pod"))
		explanation := cli("explain", s.name, s.name+"/cart")
		Expect(explanation).To(And(ContainSubstring("Failed to pull image"), ContainSubstring("redis:7.2.98")))

		first := regexp.MustCompile(`(?m)^  kubectl .*`).FindString(explanation)
		Expect(first).To(HavePrefix("  kubectl delete pod"))
		shell(first)
		client.expectServed()
	})

	It("runs hooks of every place and a smoke test, under restricted and a quota", Label("hooks"), func(ctx SpecContext) {
		s := underQuota("hooks")
		s.addRedis("cart")
		var hooks []string
		for _, place := range []string{"Before", "After", "Finally", "Rollback"} {
			hooks = append(hooks, fmt.Sprintf("{name: %s, when: %s, job: %s}", strings.ToLower(place), place, noting(place, image, restricted, withinQuota)))
		}
		s.maintain(example("statefulset"), offering("7.2.11"), "hooks: ["+strings.Join(hooks, ", ")+"]",
			"verify: {smokeTest: "+noting("smoke", image, restricted, withinQuota)+"}")
		Expect(s.outcome("cart", 1)).To(endAs(v1alpha1.OutcomeSucceeded))
		Expect(redis.Strings(s.redis("cart").do(ctx, "LPOP", "jobs", 10))).To(HaveExactElements("smoke", "Before", "smoke", "After", "Finally"))

		cli("rollback", s.name, s.name+"/cart", "--reason", "it is slow", "--wait")
		s.redis("cart").expectToRun("7.2.8")
		Expect(redis.Strings(s.redis("cart").do(ctx, "LPOP", "jobs", 10))).To(HaveExactElements("Before", "Rollback", "smoke", "After", "Finally"))
	})

	DescribeTable("changes nothing while its smoke test does not run", Label("smoke"), func(name, job, message, event string) {
		s := underQuota(name)
		s.addRedis("cart")
		s.maintain(example("statefulset"), offering("7.2.11"), "verify: {smokeTest: "+job+"}", givingUpAfter("25s"))
		Expect(s.outcome("cart", 1)).To(And(endAs(v1alpha1.OutcomeCancelled), mention(message)))
		s.expectUntouched("statefulset/cart")
		Expect(s.fleet().Targets).NotTo(ContainElement(HaveField("Failures", Not(BeEmpty()))))
		Expect(cli("explain", s.name, s.name+"/cart")).To(ContainSubstring(event))
	},
		Entry("because Pod Security refuses it", "refused", noting("smoke", image, withinQuota), "no pod", "violates PodSecurity"),
		Entry("because a quota refuses it", Label("slow"), "over-quota", noting("smoke", image, restricted), "no pod", "failed quota"),
		Entry("because its image cannot be pulled", Label("slow"), "unpulled",
			noting("smoke", "docker.io/library/redis:none", restricted, withinQuota), "never started", "Failed to pull image"))
})
