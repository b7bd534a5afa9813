package source_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// A stub is a source that counts how often it is asked.
type stub struct {
	key string
	// padding makes its answer large.
	padding string
	asked   atomic.Int64
	during  func(context.Context)
}

func (s *stub) Key() string { return s.key }
func (*stub) Host() string  { return "example.org" }

func (s *stub) List(ctx context.Context, _ *http.Client, _ fetch.Credentials) ([]version.Release, error) {
	s.asked.Add(1)
	if s.during != nil {
		s.during(ctx)
	}
	return []version.Release{{Version: "1.0.0", AppVersion: s.padding}}, ctx.Err()
}

var _ = Describe("the cache", func() {
	now := january(1)

	It("asks once per period and credentials, and afresh without a period", func(ctx SpecContext) {
		c, s := source.NewCache(nil), &stub{}
		asked := func(creds fetch.Credentials, after, period time.Duration) int64 {
			releases := Must(c.Releases(ctx, s, creds, now.Add(after), period))
			Expect(releases).To(Equal([]version.Release{{Version: "1.0.0"}}))
			releases[0].Version = "changed by a caller"
			return s.asked.Load()
		}
		Expect(asked(anonymous, 0, time.Hour)).To(BeEquivalentTo(1))
		Expect(asked(anonymous, time.Hour-1, time.Hour)).To(BeEquivalentTo(1))
		Expect(asked(anonymous, time.Hour, time.Hour)).To(BeEquivalentTo(2))
		Expect(asked(anonymous, time.Hour, 0)).To(BeEquivalentTo(3))
		Expect(asked(fetch.Credentials{Token: "t"}, time.Hour, time.Hour)).To(BeEquivalentTo(4))
	})

	DescribeTable("remembers a failure", func(ctx SpecContext, status int, retryAfter string, period, want time.Duration) {
		var asked atomic.Int64
		c, src := source.NewCache(nil), redis(serve(func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(status)
		}))
		for i, after := range []time.Duration{0, want - 1, want} {
			Expect(c.Releases(ctx, src, anonymous, now.Add(after), period)).Error().To(MatchError(ContainSubstring(http.StatusText(status))))
			Expect(asked.Load()).To(BeEquivalentTo(1 + i/2))
		}
	},
		Entry("for a minute", 500, "", time.Hour, time.Minute),
		Entry("for a shorter period", 500, "", time.Second, time.Second),
		Entry("for Retry-After's seconds, even without a period", 429, "300", time.Duration(0), 5*time.Minute),
		Entry("until Retry-After's date", 429, now.Add(10*time.Minute).Format(http.TimeFormat), time.Hour, 10*time.Minute),
		Entry("for an hour at most", 429, "99999999999999", time.Minute, time.Hour),
		Entry("for a minute if Retry-After is unreadable", 429, "soon", time.Hour, time.Minute),
	)

	It("shares one fetch, which has a deadline and outlives the caller who began it", func(ctx SpecContext) {
		first, giveUp := context.WithCancel(ctx)
		proceed := make(chan struct{})
		var hasDeadline bool
		c, s := source.NewCache(nil), &stub{during: func(ctx context.Context) {
			_, hasDeadline = ctx.Deadline()
			giveUp()
			<-proceed
		}}
		Expect(c.Releases(first, s, anonymous, now, time.Hour)).Error().To(MatchError(ContainSubstring("cancelled")))
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() {
				defer GinkgoRecover()
				Expect(c.Releases(ctx, s, anonymous, now, time.Hour)).To(HaveLen(1))
			})
		}
		close(proceed)
		callers.Wait()
		Expect(s.asked.Load()).To(BeEquivalentTo(1))
		Expect(hasDeadline).To(BeTrue())
	})

	Context("with a source that takes longer than a caller waits", func() {
		var (
			c       *source.Cache
			slow    *stub
			proceed chan struct{}
		)
		BeforeEach(func() {
			c, proceed = source.NewCache(nil), make(chan struct{})
			c.Wait = 10 * time.Millisecond
			gate := proceed
			slow = &stub{during: func(context.Context) { <-gate }}
			DeferCleanup(func() { close(gate) })
		})
		list := func(after, period time.Duration) ([]version.Release, error) {
			return c.Releases(context.Background(), slow, anonymous, now.Add(after), period)
		}
		arrive := func(period time.Duration) {
			GinkgoHelper()
			Expect(list(0, period)).Error().To(MatchError(ContainSubstring("still being read")))
			Expect(list(time.Minute, period)).Error().To(MatchError(ContainSubstring("still being read")))
			proceed <- struct{}{}
			Eventually(list).WithArguments(2*time.Minute, period).Should(HaveLen(1))
		}

		DescribeTable("goes on fetching, and gives the list to a later caller", func(period time.Duration) {
			arrive(period)
			Expect(slow.asked.Load()).To(BeEquivalentTo(1))
		}, Entry("within the period", time.Hour), Entry("after a shorter period", time.Second), Entry("who asks afresh", time.Duration(0)))

		It("allows the fetch minutes", func() {
			left := make(chan time.Duration, 1)
			slow.during = func(ctx context.Context) {
				deadline, _ := ctx.Deadline()
				left <- time.Until(deadline)
			}
			_, _ = list(0, 0)
			Eventually(left).Should(Receive(BeNumerically(">", 2*time.Minute)))
		})

		It("gives the last list while the next is fetched, but not for ever, and not to one who asks afresh", func() {
			arrive(time.Hour)
			Expect(list(time.Hour+time.Minute, time.Hour)).To(HaveLen(1))
			Eventually(slow.asked.Load).Should(BeEquivalentTo(2))
			Expect(list(time.Hour+time.Minute, 0)).Error().To(HaveOccurred())
			Expect(list(2*time.Hour, time.Hour)).Error().To(HaveOccurred())
		})
	})

	It("explains a server that does not answer", func(ctx SpecContext) {
		// A handler that returned when the client gives up could still get an empty answer through.
		s := serveTLS(func(http.ResponseWriter, *http.Request) { <-ctx.Done() })
		s.Client().Timeout = 50 * time.Millisecond
		Expect(source.NewCache(s.Client()).Releases(ctx, redis(s), anonymous, now, 0)).Error().To(MatchError(ContainSubstring("did not answer in time")))
	})

	It("survives a panic in a source", func(ctx SpecContext) {
		s := &stub{during: func(context.Context) { panic("broken") }}
		Expect(source.NewCache(nil).Releases(ctx, s, anonymous, now, 0)).Error().To(HaveOccurred())
	})

	It("forgets the least recently used answer when it is full", func(ctx SpecContext) {
		c := source.NewCache(nil)
		var stubs []*stub
		quarter := strings.Repeat("x", source.MaxCacheBytes/4-1024)
		for i := range 5 {
			stubs = append(stubs, &stub{key: fmt.Sprint(i), padding: quarter})
			Must(c.Releases(ctx, stubs[i], anonymous, now.Add(time.Duration(i)), time.Hour))
			Must(c.Releases(ctx, stubs[0], anonymous, now, time.Hour))
		}
		Must(c.Releases(ctx, stubs[1], anonymous, now, time.Hour))
		Must(c.Releases(ctx, stubs[0], anonymous, now, time.Hour))
		Expect([]int64{stubs[0].asked.Load(), stubs[1].asked.Load()}).To(Equal([]int64{1, 2}))
	})
})
