package functions_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = DescribeTable("A promoted halt holds until it leaves the policy", func(entry, why string) {
	w := newWorld(offering("7.2.10"))
	w.edit("rollout: {promoted: {halt: [" + entry + "]}}")
	w.add("cart")
	w.settle()
	Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolloutHalted), say(why)))
	Expect(w.runningOn("7.2.10")).To(BeZero())

	w.edit("rollout: {promoted: {halt: []}}")
	w.settle()
	Expect(w.runningOn("7.2.10")).To(Equal(1))
},
	Entry("of a target", "{target: 7.2.10, cause: Failed}", "7.2.10 is halted by promote"),
	Entry("of the whole policy", "{cause: Person}", "very target is halted by promote"))
