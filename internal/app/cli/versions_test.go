package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("With an upgrade path", func() {
	policy := strings.NewReplacer("allow: Minor", "step: Major", `{version: "16.10"}`, `{version: "17.5"}, {version: "18.1"}, {version: "20.1"}, {version: "21.0.1"}`,
		"k8up: {}", "none: {}").Replace(policyFile)

	DescribeTable("the whole route is shown", func(args ...string) {
		Expect(output(policy+instances(3), append(args, now)...)).To(MatchRegexp(`16\.9 → 17\.5 → 18\.1 +3 +shop/db-0`))
	}, Entry(nil, "versions"), Entry(nil, "simulate", "--for", "30d"))

	It("versions lists what is passed over", func() {
		Expect(output(policy+strings.ReplaceAll(instances(2), "16.9", "18.1"), "versions", now)).To(And(
			ContainSubstring("\n20.1 is not the target of 2 instances, because step: Major does not skip 19"),
			ContainSubstring("\n21.0.1 is not the target of 2 instances, because it has another spelling")))
	})

	It("status counts the instances that pass something over", func() {
		stored := output(policy+strings.ReplaceAll(instances(2), "16.9", "18.1"), "plan", now, "-o", "yaml")
		Expect(output(policy+"---\n"+stored, "status")).To(ContainSubstring("2 of those that are up to date will not take something newer"))
	})

	It("a whole number is read from a file as in a cluster", func() {
		whole := strings.Replace(policy, `"17.5"`, `"17"`, 1) + strings.Replace(instances(1), `"16.9"`, "16", 1)
		Expect(output(whole, "plan", now)).To(And(ContainSubstring("writing 17"), Not(ContainSubstring("warning"))))
	})
})
