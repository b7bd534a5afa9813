package roster_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/edge/roster"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "roster")
}

var _ = Describe("A roster", func() {
	now := time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
	listOf := func(count int) *roster.List {
		var all []*cluster.Object
		for i := range count {
			all = append(all, cluster.Update(cluster.Policy, "", fmt.Sprint("p", i), "", ""))
		}
		return roster.Read(slices.Values(all), now)
	}
	var r *roster.Roster
	BeforeEach(func() { r = roster.New() })

	It("lets each Operation list a few policies for itself", func(ctx context.Context) {
		r.Store(listOf(policy.Crowd))
		Expect(r.Recall(ctx, roster.Need{Now: now})).To(BeNil())
	})

	It("sends one Operation for a new list, and serves the others with the last one", func(ctx context.Context) {
		list := listOf(policy.Crowd + 1)
		r.Store(list)
		Expect(r.Recall(ctx, roster.Need{Now: now})).To(BeIdenticalTo(list))
		later := roster.Need{Now: now.Add(roster.FreshFor)}
		Expect(r.Recall(ctx, later)).To(BeNil())
		Expect(r.Recall(ctx, later)).To(BeIdenticalTo(list))
	})

	It("serves nobody with a list that is a minute old", func(ctx context.Context) {
		r.Store(listOf(policy.Crowd + 1))
		Expect(r.Recall(ctx, roster.Need{Now: now.Add(2 * roster.FreshFor), Underway: true})).To(BeNil())
	})

	It("has the others wait for the first answer after a start", Label("concurrent"), func(ctx context.Context) {
		Expect(r.Recall(ctx, roster.Need{Now: now})).To(BeNil())
		got, list := make(chan *roster.List), listOf(policy.Crowd+1)
		go func() { got <- r.Recall(ctx, roster.Need{Now: now}) }()
		Consistently(got).WithTimeout(20 * time.Millisecond).ShouldNot(Receive())
		r.Store(list)
		Expect(<-got).To(BeIdenticalTo(list))
	})
})
