package twin_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/dev/twin"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "twin")
}

const sample = `package sample

const limit = 3

var table = []string{"a", "b"}

type counter struct{ n int }

func (c *counter) add(all ...int) {
	for _, n := range all {
		c.n += n
	}
}

func first[T any](all []T) (one T) {
	one, rest := all[0], all[1:]
	_ = rest
	return
}

func Show() {
	c := &counter{}
	c.add(1, 2)
	println(limit, len(table), first(table), c.n)
}
`

const sampleTest = `package sample

import "testing"

func TestShow(*testing.T) { Show() }
`

var _ = Describe("A builder", Ordered, func() {
	var b *twin.Builder
	var pkg string
	BeforeAll(func() {
		pkg, b = GinkgoT().TempDir(), &twin.Builder{Dir: GinkgoT().TempDir()}
		for name, text := range map[string]string{"go.mod": "module sample\n\ngo 1.24\n", "sample.go": sample, "sample_test.go": sampleTest} {
			Expect(os.WriteFile(filepath.Join(pkg, name), []byte(text), 0o600)).To(Succeed())
		}
		for _, change := range [][2]string{
			{"c.n += n", "c.n -= n"}, {"range all", "range all[1:]"}, {"all[0]", "all[1]"}, {`"a", `, ""}, {`"b"`, `"b", "c"`},
			{"limit = 3", "limit = 4"}, {"_ = rest", ""}, {"c.add(1, 2)", "c.add(1, 2"}, {"all", "some"},
		} {
			b.Changes = append(b.Changes, twin.Change{Path: filepath.Join(pkg, "sample.go"), Old: change[0], New: change[1]})
		}
	})

	DescribeTable("puts one change in force, and no other", func(ctx SpecContext, index int, shared bool, shown string) {
		Expect(Must(Must(b.Command(ctx, pkg, index))().CombinedOutput())).To(HavePrefix(shown + "\n"))
		Expect(b.IsShared(pkg, index)).To(Equal(shared))
	},
		Entry("in a method", 0, true, "3 2 a -3"),
		Entry("in the same method", 1, true, "3 2 a 2"),
		Entry("in a generic function", 2, true, "3 2 b 3"),
		Entry("in a table", 3, true, "3 1 b 3"),
		Entry("in the same table", 4, true, "3 3 a 3"),
		Entry("in a constant, which is compiled alone", 5, false, "4 2 a 3"),
	)

	DescribeTable("refuses a change", func(ctx SpecContext, index int, why string) {
		Expect(b.Command(ctx, pkg, index)).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("that does not compile", 6, "declared and not used: rest"),
		Entry("that does not parse", 7, "does not compile"),
		Entry("whose text is not unique", 8, "must have it once"),
	)
})
