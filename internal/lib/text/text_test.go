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
