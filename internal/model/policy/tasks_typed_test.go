package policy_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = DescribeTable("The task that a person means is found also in a spec that is invalid", func(typed, want string) {
	spec := v1alpha1.PolicySpec{Tasks: []v1alpha1.RecurringTask{{}, {Name: " Vacuum "}}}
	Expect(policy.TypedTaskName(spec, typed)).To(Equal(want))
},
	Entry("in any letter case", " vACUUM", "Vacuum"),
	Entry("by its name as a target", v1alpha1.TaskTarget+"vacuum", "Vacuum"),
	Entry("but not by a version", "16.10", ""),
	Entry("nor by no word at all, which means the whole policy", "", ""))
