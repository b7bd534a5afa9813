package cluster_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func parsed[T any](source string) (value T) {
	GinkgoHelper()
	Expect(yaml.Unmarshal([]byte(source), &value)).To(Succeed())
	return value
}

var _ = DescribeTable("Two values", func(a, b string, same, reports bool) {
	x, y := parsed[any](a), parsed[any](b)
	Expect([]bool{cluster.SameValue(x, y), cluster.SameValue(y, x), cluster.Reports(x, y)}).To(HaveExactElements(same, same, reports))
},
	Entry(nil, "1Gi", "1024Mi", true, true),
	Entry(nil, "1Gi", "1G", false, false),
	Entry(nil, "500m", "0.5", true, true),
	Entry(nil, `"1.10"`, `"1.1"`, false, false),
	Entry(nil, `"100"`, "100", false, true),
	Entry(nil, `"On "`, `"on"`, false, true),
	Entry(nil, "1e999999999k", "1k", false, false),
	Entry(nil, "{a: [1Gi]}", "{a: [1024Mi]}", true, true),
	Entry(nil, "[a, b]", "[b, a]", false, false),
	Entry(nil, "{a: 1}", "{a: 1, b: 2}", false, false))

var _ = DescribeTable("An apply keeps a part of the old value", func(schema, old, applied string, keeps bool) {
	Expect(parsed[cluster.Schema](schema).KeepsEntries(parsed[any](old), parsed[any](applied))).To(Equal(keeps))
},
	Entry("of a map that loses a key", "{type: object}", "{a: 1, b: 2}", "{a: 1}", true),
	Entry("not of one that gains a key", "{type: object}", "{a: 1}", "{a: 2, b: 2}", false),
	Entry("not of an atomic map", "{x-kubernetes-map-type: atomic}", "{a: 1, b: 2}", "{a: 1}", false),
	Entry("not of an atomic map in a map", "{properties: {a: {x-kubernetes-map-type: atomic}}}", "{a: {b: 1}}", "{a: {c: 1}}", false),
	Entry("not of a plain list", "{type: array}", "[a, b]", "[a]", false),
	Entry("of a set", "{x-kubernetes-list-type: set}", "[a, b]", "[a]", true),
	Entry("of any list without a schema", "null", "[a, b]", "[a]", true))
