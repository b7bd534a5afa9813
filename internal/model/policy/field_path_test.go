package policy_test

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = DescribeTable("A field path with spaces around a part is the same path", func(typed string) {
	Expect(policy.ParseFieldPath(typed)).To(Equal(policy.FieldPath{"metadata", "labels", "example.org/release"}))
},
	Entry("after a dot", "metadata. labels[example.org/release]"),
	Entry("in brackets", "metadata.labels[ example.org/release ]"),
	Entry("around quotes", `metadata.labels[ "example.org/release" ]`))

func FuzzFieldPath(f *testing.F) {
	f.Add("spec.containers[name=db].image")
	f.Add("metadata.labels[example.org/release]")
	f.Add(`.spec.a[b="c.d"].e`)
	f.Add("[ ]0")
	f.Add("spec[ * ]")
	f.Add("spec[ 'version' ]")
	f.Fuzz(func(t *testing.T, typed string) {
		path, err := policy.ParseFieldPath(typed)
		if err != nil {
			return
		}
		// A run stores its field as text, and reads it again for its rollback.
		if again, err := policy.ParseFieldPath(path.String()); err != nil || !slices.Equal(again, path) {
			t.Fatalf("%q is stored as %q, and read back as %q: %v", typed, path.String(), []string(again), err)
		}
	})
}
