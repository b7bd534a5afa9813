package setup_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("The oldest Crossplane", func() {
	DescribeTable("is the same", func(file, want string) {
		Expect(string(Must(os.ReadFile("../../../" + file)))).To(ContainSubstring(want))
	},
		Entry("in the tests", "e2e/tools/crossplane-oldest/go.mod", "github.com/crossplane/crossplane/v2 "+setup.OldestCrossplane+" "),
		Entry("in the package", "crossplane.yaml", `version: ">=`+setup.OldestCrossplane+`-0"`),
		Entry("in the chart", "operations/chart/Chart.yaml", `crossplane-version: ">=`+setup.OldestCrossplane+`-0"`))

	tooOld := ConsistOf(And(HaveField("Problem", ContainSubstring("Crossplane v2.0.2")),
		HaveField("Cure", ContainSubstring(setup.OldestCrossplane))))

	DescribeTable("is compared with the image", func(image string, want OmegaMatcher) {
		deployment := live(`{spec: {template: {spec: {containers: [{args: [core, start], image: %q}]}}}}`, image)
		Expect(setup.TooOld([]*cluster.Object{deployment})).To(want)
	},
		Entry(nil, "r.example.org:5000/crossplane:v2.0.2", tooOld),
		Entry(nil, "r.example.org/crossplane:v2.0.2-up.1@sha256:0123", tooOld),
		Entry(nil, "r.example.org/crossplane:"+setup.OldestCrossplane, BeEmpty()),
		Entry(nil, "r.example.org/crossplane:"+setup.OldestCrossplane+"-up.1", BeEmpty()),
		Entry(nil, "r.example.org/crossplane:v10.0.0", BeEmpty()),
		Entry(nil, "r.example.org/crossplane:1.0.7", BeEmpty()),
		Entry(nil, "r.example.org/crossplane:stable", BeEmpty()),
		Entry(nil, "r.example.org/crossplane@sha256:0123", BeEmpty()))

	It("is not compared where there is no Deployment", func() { Expect(setup.TooOld(nil)).To(BeEmpty()) })
})
