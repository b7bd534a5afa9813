package setup_test

import (
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("A starter policy", func() {
	const text = "{type: string}"
	object := func(properties string) string { return "{type: object, properties: {" + properties + "}}" }
	starter := func(definition, spec, status string) string {
		var out strings.Builder
		Expect(setup.Starter(&out, "things", []*cluster.Object{parse(fmt.Sprintf(`{kind: %s, spec: {group: example.org, names: {kind: Thing, plural: things},
  versions: [{name: v1, storage: true, schema: {openAPIV3Schema: %s}}]}}`, definition, object("spec: "+object(spec)+", status: "+object(status))))})).To(Succeed())
		return out.String()
	}
	read := func(field string) OmegaMatcher {
		return WithTransform(func(e v1alpha1.Expression) string { return string(e) }, ContainSubstring(field))
	}
	compiled := func(printed string) v1alpha1.PolicySpec {
		GinkgoHelper()
		return Must(policy.Compile("thing", Must(cluster.As[v1alpha1.MaintenancePolicy](parse(printed))).Spec)).Spec
	}

	DescribeTable("guesses from the schema", func(spec, status string, want ...OmegaMatcher) {
		Expect(compiled(starter(cluster.CRD.Kind, spec, status))).To(And(want...))
		composite := starter(cluster.XRD.Kind, spec, status)
		Expect(compiled(composite)).To(And(HaveField("Version", BeNil()), HaveField("Revision", Not(BeNil()))))
		uncommented := regexp.MustCompile(`(?m)^( +)# (version:|where:|  +(fieldPath|source|list|helm|oci|step|allow|running|- version))`).ReplaceAllString(composite, "$1$2")
		Expect(compiled(uncommented).Version.FieldPath).To(Equal(compiled(starter(cluster.CRD.Kind, spec, status)).Version.FieldPath))
	},
		Entry("a cloud database",
			fmt.Sprintf("forProvider: %[1]s, initProvider: %[1]s", object("engine: "+text+", engineVersion: "+text+", maintenanceWindow: "+text)),
			"atProvider: "+object("engineVersion: "+text+", engineVersionActual: "+text),
			HaveField("Version.FieldPath", "spec.forProvider.engineVersion"), HaveField("OnFailure", BeEquivalentTo("Halt")),
			HaveField("Instances.Where", read("forProvider.engine")), HaveField("Schedule.FromInstance", read("maintenanceWindow")),
			HaveField("Version.Running", read("engineVersionActual"))),
		Entry("a chart", "forProvider: "+object("chart: "+object("version: "+text)), "", HaveField("Version.Source.Helm", Not(BeNil()))),
		Entry("Kubernetes", "topology: "+object("version: "+text), "", HaveField("Version.Step", "Minor")),
		Entry("a whole number", "postgresVersion: {type: integer}, image: "+text, "",
			HaveField("Version.FieldPath", "spec.postgresVersion"), HaveField("Version.Step", "Major")),
		Entry("an enum", "version: {type: string, enum: [MYSQL_8_0, MYSQL_8_4]}", "", HaveField("Version.Source.List", HaveLen(2))),
		Entry("an image in a list", "containers: {type: array, items: "+object("name: "+text+", image: "+text)+"}", "",
			HaveField("Version.FieldPath", "spec.containers[name=NAME].image")),
		Entry("nothing", "size: "+text, "", HaveField("Version.FieldPath", "spec.version")),
	)
})
