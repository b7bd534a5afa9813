package expr_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

var vars = expr.Vars{expr.Instance: map[string]any{"name": "cart", "replicas": int64(2), "note": "${instance.name}", "many": make([]any, 1000)}}

var _ = Describe("An expression", func() {
	It("is stopped at its cost limit", func() {
		program, err := expr.Compile("f", "instance.many.all(a, instance.many.all(b, true))", expr.Bool)
		Expect(err).NotTo(HaveOccurred())
		Expect(program.Bool(vars)).Error().To(MatchError(ContainSubstring("cost limit")))
	})

	It("names its field when it gives the wrong type", func() {
		program, err := expr.Compile("spec.f", "instance.name", expr.Bool)
		Expect(err).NotTo(HaveOccurred())
		Expect(program.Bool(vars)).Error().To(MatchError(HavePrefix("spec.f cannot be evaluated: it gives a string")))
	})
})

var _ = DescribeTable("A template", func(template, want string) {
	compiled, err := expr.CompileTemplate("spec", []byte(template))
	Expect(err).NotTo(HaveOccurred())
	rendered, err := compiled.Render(vars)
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Marshal(rendered)).To(MatchJSON(want))
},
	Entry("keeps the type of a lone expression", `{"a": "${instance.replicas}", "b": ["${{'k': '}'}}"]}`, `{"a": 2, "b": [{"k": "}"}]}`),
	Entry("joins text", `{"a": "${instance.name}-${instance.replicas}!"}`, `{"a": "cart-2!"}`),
	Entry("leaves out what is absent", `{"a": "${instance.?missing}", "b": 1}`, `{"b": 1}`),
	Entry("does not read a result again", `{"a": "${instance.note}"}`, `{"a": "${instance.name}"}`),
	Entry("lets a shell keep its own variables", `{"a": "echo $${HOME} $PATH"}`, `{"a": "echo ${HOME} $PATH"}`),
)
