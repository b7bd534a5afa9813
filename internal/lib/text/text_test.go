package text_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("A controller's long message", func() {
	It("keeps its cause and loses its password, wherever that lies", func() {
		for before := range text.MaxMessage + text.MaxQuoted {
			message := strings.Repeat("x", before) + " postgres://app:hunter2@db: the cause"
			Expect(text.Redact(message)).To(And(Not(ContainSubstring("hunt")), HaveSuffix("db: the cause")))
			Expect(text.Scrub(message)).NotTo(ContainSubstring("hunt"))
		}
	})
})

var _ = DescribeTable("A sentence begins with a capital only where its first word is a plain one",
	func(clause, want string) { Expect(text.Sentences(clause)).To(Equal(want)) },
	Entry(nil, "the run has ended", "The run has ended"),
	Entry(nil, "however, it has", "However, it has"),
	Entry(nil, "spec.version is not set", "spec.version is not set"),
	Entry(nil, "shop/cart is down", "shop/cart is down"),
	Entry(nil, "v7 is halted", "v7 is halted"),
	Entry(nil, "maxDeferral is over", "maxDeferral is over"),
	Entry(nil, " indented", " indented"),
	Entry(nil, "alone", "alone"))

var _ = It("Clip blanks control characters, and nothing else", func() {
	Expect(text.Clip("a\x1f ~\x7f\u0085é\u2028\u202ez", 100)).To(Equal("a  ~  é  z"))
})
