package gitops_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"text/template"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("The example of a desired version", func() {
	DescribeTable("has a template that prefers the applied version", func(spec map[string]any, tag string) {
		var composition struct {
			Spec struct {
				Pipeline []struct {
					Input struct{ Inline struct{ Template string } }
				}
			}
		}
		Expect(yaml.Unmarshal(Must(os.ReadFile("desired/composition.yaml")), &composition)).To(Succeed())
		var rendered strings.Builder
		request := map[string]any{"observed": map[string]any{"composite": map[string]any{"resource": map[string]any{"spec": spec}}}}
		Expect(Must(template.New("").Parse(composition.Spec.Pipeline[0].Input.Inline.Template)).Execute(&rendered, request)).To(Succeed())
		Expect(Must(yaml.YAMLToJSON([]byte(rendered.String())))).To(ContainSubstring(`"image":{"tag":"` + tag + `"}`))
	},
		Entry(nil, map[string]any{"version": "7.10"}, "7.10"),
		Entry(nil, map[string]any{"version": "7.10", "appliedVersion": "7.2"}, "7.2"),
	)

	It("has a rule for Renovate that finds the version", func() {
		var config struct {
			CustomManagers []struct{ MatchStrings []string }
		}
		Expect(json.Unmarshal(Must(os.ReadFile("renovate.json")), &config)).To(Succeed())
		found := regexp.MustCompile(config.CustomManagers[0].MatchStrings[0]).FindStringSubmatch(string(Must(os.ReadFile("desired/cart.yaml"))))
		Expect(found[1:]).To(HaveExactElements("redis", "7.2.8"))
	})
})
