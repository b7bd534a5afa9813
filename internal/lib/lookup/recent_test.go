package lookup_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "lookup")
}

var _ = Describe("A cache of recent values", func() {
	var r *lookup.Recent[string, int]
	kept := func(keys ...string) (found []string) {
		for _, key := range keys {
			if _, ok := r.Get(key); ok {
				found = append(found, key)
			}
		}
		return found
	}
	BeforeEach(func() { r = lookup.NewRecent[string, int](10_000) })

	It("makes room by forgetting what was used longest ago", func() {
		r.Put("a", 1, 4000)
		r.Put("b", 2, 4000)
		r.Get("a")
		r.Put("c", 3, 4000)
		Expect(kept("a", "b", "c")).To(HaveExactElements("a", "c"))
	})

	It("gets back the room of a value that is replaced or removed", func() {
		r.Put("a", 1, 4000)
		for range 5 {
			r.Put("b", 2, 4000)
		}
		r.Remove("b")
		r.Put("c", 3, 4000)
		Expect(kept("a", "b", "c")).To(HaveExactElements("a", "c"))
	})

	It("keeps a value that is too large until the next one comes", func() {
		r.Put("a", 1, 50_000)
		Expect(kept("a")).To(HaveLen(1))
		r.Put("b", 2, 1)
		Expect(kept("a", "b")).To(HaveExactElements("b"))
	})
})
