package simulation_test

import . "github.com/onsi/ginkgo/v2"

// These show that the search of the small world can fail. The second label picks the bounds that are searched.
var _ = DescribeTableSubtree("A guard in the small world", caughtBySimulation,
	Entry("the resourceVersion on a record, in every order", Label(inSmallWorld, "two ticks or watches"), "internal/decide/report/objects.go",
		"o.SetUID(stored.UID)", `o.SetUID(stored.UID); if stored.UID != "" { o.SetResourceVersion("") }`),
	Entry("the resourceVersion on an instance, in every order", Label(inSmallWorld, "a suspension before"), "internal/decide/run/write.go",
		"item.Name, item.UID, item.ResourceVersion)", `item.Name, item.UID, "")`),
	Entry("the one slot", Label(inSmallWorld, "a suspension before"), "internal/decide/rollout/queue/budget.go",
		"own, limit := b.ConcurrencyOf(order), b.BudgetOf(order)", "own, limit := b.ConcurrencyOf(order), b.BudgetOf(order)+1"),
	Entry("the create that is sent again after a crash", Label(inSmallWorld, "two ticks or watches"), "internal/decide/work/work.go",
		"case justSent:", "case progress.SentAt != nil:"),
)
