package reference

import (
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reference")
}

type (
	Box struct {
		Label string `json:"label"`
	}
	shelf struct {
		Boxes   []Box             `json:"boxes"`
		Spare   *Box              `json:"spare"`
		MaxWait v1alpha1.Duration `json:"maxWait"`
	}
)

// entryOf renders one field, of which the Go name is MaxWait and the Go type is Box.
func entryOf(schema string) string {
	GinkgoHelper()
	f := &field{path: "maxWait", name: "maxWait", goName: "MaxWait", depth: 1, goType: reflect.TypeFor[Box]()}
	Expect(yaml.UnmarshalStrict([]byte(schema), &f.schema)).To(Succeed())
	if f.schema.Items != nil {
		f.goType = reflect.TypeFor[[]Box]()
	}
	var page strings.Builder
	writeFields(&page, &field{children: []*field{f}})
	_, entry, _ := strings.Cut(strings.TrimSpace(page.String()), "\n\n")
	return entry
}

var _ = Describe("The reference", func() {
	checkout := os.DirFS("../../..")

	DescribeTable("shows", func(schema, entry string) { Expect(entryOf(schema)).To(Equal(entry)) },
		Entry("a default and bounds", `{type: integer, default: 3, minimum: 1, maximum: 9}`, "*integer* · default `3` · 1 to 9"),
		Entry("an enum", `{type: string, enum: [A, B, C]}`, "*string* · `A`, `B` or `C`"),
		Entry("a pattern of words as its words", `{type: string, pattern: '^(?i)\s*(A|B)\s*$'}`,
			"*string* · `A` or `B`, in upper or lower case"),
		Entry("the bounds of entries", `{type: array, maxItems: 4, items: {type: string, minLength: 1}}`,
			"*list of strings* · at most 4 entries · each entry: not empty"),
		Entry("a rule", `{type: object, x-kubernetes-validations: [{rule: "true", message: set one}]}`, "*object*\n\n**Rule:** set one."),
		Entry("the YAML name for the Go name", `{type: string, description: "MaxWait is long.\nVery.\n\nMaxWait stays."}`,
			"*string*\n\n`maxWait` is long. Very.\n\nMaxWait stays."),
		Entry("the YAML name for the type's", `{type: object, description: A Box holds.}`, "*object*\n\n`maxWait` holds."),
		Entry("the comment of entries", `{type: array, items: {type: object, description: A Box holds.}}`,
			"*list of objects*\n\nEach entry holds."),
		Entry("a longer word as it is", `{type: string, description: MaxWaiting is not it.}`, "*string*\n\nMaxWaiting is not it."),
		Entry("markup as text", `{type: string, description: "# <b> *a* [b](c) ${d}\n\n1. e"}`,
			"*string*\n\n"+`\# \<b\> \*a\* \[b\](c) \${d}`+"\n\n"+`1\. e`),
		Entry("a list as a list", `{type: string, description: "Either:\n  - one,\n    or\n  - two"}`, "*string*\n\nEither:\n- one, or\n- two"))

	It("describes a structure once, and links to it", func() {
		var schema apiextensionsv1.JSONSchemaProps
		Expect(yaml.Unmarshal([]byte(`properties:
  boxes: {type: array, items: &box {type: object, required: [label], properties: {label: {type: string}}}}
  spare: *box
  maxWait: {type: string, maxLength: 64, pattern: unreadable}`), &schema)).To(Succeed())
		root := &field{kind: "Shelf", goType: reflect.TypeFor[shelf](), schema: &schema}
		Expect(homes{}.expand(root)).To(Succeed())
		var page strings.Builder
		writeFields(&page, root)
		Expect(page.String()).To(And(
			ContainSubstring("`boxes[].label`\n\n*string* · **required**\n"), Not(ContainSubstring("spare.label")),
			ContainSubstring("It has the same fields as [`boxes[]`](#shelf.boxes)."), HaveSuffix("`maxWait`\n\n*duration*\n")))
	})

	It("has a chapter for each CRD, and no anchor twice", func() {
		page := Must(Page(checkout))
		for _, file := range Must(fs.Glob(checkout, installed+"*")) {
			Expect(page).To(ContainSubstring("</a>" + Must(read(checkout, file)).Spec.Names.Kind + "\n"))
		}
		seen := map[string]bool{}
		for _, anchor := range regexp.MustCompile(`<a name="[^"]*"`).FindAllString(page, -1) {
			Expect(seen[anchor]).To(BeFalse(), anchor)
			seen[anchor] = true
		}
		Expect(seen).To(HaveKey(`<a name="maintenancepolicy.spec.rollout.waves.soak"`))
	})

	It("refuses a CRD that is older than the Go types", func() {
		policies := string(Must(fs.ReadFile(checkout, chapters[0].file)))
		stale := fstest.MapFS{chapters[0].file: {Data: []byte(strings.Replace(policies, " stableFor:\n", " steadyFor:\n", 1))}}
		Expect(Page(stale)).Error().To(MatchError(ContainSubstring("the schema lacks stableFor")))
	})
})
