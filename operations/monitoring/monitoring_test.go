package monitoring_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "monitoring")
}

var _ = It("Each alert links to a section of the page for those who are paged, and that section names it", func() {
	var rule struct {
		Spec struct {
			Groups []struct {
				Rules []struct {
					Alert       string
					Annotations map[string]string
				}
			}
		}
	}
	Expect(yaml.Unmarshal(Must(os.ReadFile("../chart/monitoring/alerts.yaml")), &rule)).To(Succeed())
	sections := map[string]string{}
	for _, section := range regexp.MustCompile(`(?m)^#+ `).Split(string(Must(os.ReadFile("../../docs/paged.md"))), -1) {
		heading, body, _ := strings.Cut(section, "\n")
		sections[strings.ReplaceAll(strings.ToLower(heading), " ", "-")] = body
	}
	Expect(rule.Spec.Groups[0].Rules).NotTo(BeEmpty())
	for _, alert := range rule.Spec.Groups[0].Rules {
		_, anchor, _ := strings.Cut(alert.Annotations["runbook_url"], "/docs/paged.md#")
		Expect(sections).To(HaveKeyWithValue(anchor, ContainSubstring(alert.Alert)))
	}
})
