package names_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

var _ = Describe("Names", func() {
	long := strings.Repeat("a", 62)

	It("keep a backup of a 63-character instance within 46, stable and unique", func() {
		name := names.Work("backup", long+"x", "run-1")
		Expect(len(name)).To(BeNumerically("<=", 46))
		Expect(names.Work("backup", long+"x", "run-1")).To(Equal(name))
		Expect(names.Work("backup", long+"y", "run-2")).NotTo(Equal(name))
	})

	It("leave a short record's name readable", func() { Expect(names.Record("redis", "cart.eu")).To(Equal("redis.cart.eu")) })

	DescribeTable("are valid whatever the instance is called", func(instance string) {
		Expect(validation.IsDNS1123Subdomain(names.Record(long, instance))).To(BeEmpty())
		Expect(names.Record(long, instance)).NotTo(Equal(names.Record(long, instance+"b")))
		Expect(validation.IsDNS1035Label(names.Work("backup", instance, "run"))).To(BeEmpty())
		Expect(validation.IsDNS1123Label(names.Event(instance, "id"))).To(BeEmpty())
	}, Entry(nil, "cart"), Entry("253 characters", strings.Repeat("a.", 126)+"a"), Entry(nil, "system:Node"), Entry(nil, ":::"))

	It("fit an Operation's name into a label", func() {
		Expect(validation.IsValidLabelValue(names.Operation(long, "tick"))).To(BeEmpty())
		Expect(names.Operation(long, "tick")).NotTo(Equal(names.Operation(long, "records")))
	})
})
