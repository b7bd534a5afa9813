package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	// FetchTimeout is how long a source has for its whole list.
	FetchTimeout = 5 * time.Minute
	// DefaultWait leaves most of an Operation's two minutes for the rest of its work.
	DefaultWait = 20 * time.Second
	// MaxFailureMemory is the longest that an ordinary failure is remembered.
	MaxFailureMemory = time.Minute
	// MaxCacheBytes is for the lists, as JSON. That is about their size in memory.
	MaxCacheBytes = 96 << 20
	// failureBytes is for the failures. They are kept apart, so that no long list pushes a Retry-After out.
	failureBytes, bytesPerFailure = 8 << 20, 512

	// headerTimeout gives up on a server that hangs, without waiting for FetchTimeout.
	headerTimeout = 30 * time.Second
	// lateAnswerMemory is the shortest time for which a late answer is used. It covers the longest time between two ticks.
	lateAnswerMemory = 5 * time.Minute

	errStillListing fetch.Fault = "its list has not arrived yet; it is still being read, and will be used once it is whole"
)

// A Cache asks each source once for a whole fleet. It is safe for concurrent use.
type Cache struct {
	// Wait is how long a caller waits for a fetch, which then goes on for later callers. Set it before the first use.
	Wait time.Duration

	client          *http.Client
	flights         singleflight.Group
	lists, failures *lookup.Recent[string, answer]
}

type answer struct {
	listed any
	err    error
	at     time.Time
	wait   time.Duration // from Retry-After
	// late is true if it came after the caller who asked for it had stopped waiting.
	late bool
}

// NewCache returns an empty cache. A nil client is the default one.
func NewCache(client *http.Client) *Cache {
	transport := http.DefaultTransport.(*http.Transport).Clone() //nolint:forcetypeassert // That is its documented type.
	transport.ResponseHeaderTimeout = headerTimeout
	return &Cache{Wait: DefaultWait, client: cmp.Or(client, &http.Client{Transport: transport}),
		lists: lookup.NewRecent[string, answer](MaxCacheBytes), failures: lookup.NewRecent[string, answer](failureBytes)}
}

// Releases returns what src offers, asking it at most once per period. A period
// of zero asks afresh, unless the server's Retry-After has yet to pass, or the
// source is too slow to wait for and has just answered.
func (c *Cache) Releases(ctx context.Context, src Source, creds fetch.Credentials, now time.Time, period time.Duration) ([]version.Release, error) {
	return ask(ctx, c, src, "versions", creds, now, period)
}

// Advisories is Releases for a feed.
func (c *Cache) Advisories(ctx context.Context, feed *OSV, now time.Time, period time.Duration) ([]advisory.Entry, error) {
	return ask(ctx, c, feed, "advisories", fetch.Credentials{}, now, period)
}

// A lister is a Source of any kind of thing.
type lister[T any] interface {
	Key() string
	Host() string
	List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]T, error)
}

func ask[T any](ctx context.Context, c *Cache, src lister[T], what string, creds fetch.Credentials, now time.Time, period time.Duration) ([]T, error) {
	failed := func(why error) error { return fmt.Errorf("cannot list the %s at %s: %w", what, src.Host(), why) }
	copyOf := func(listed any) []T {
		typed, _ := listed.([]T)
		return slices.Clone(typed)
	}
	key := fmt.Sprintf("%s %x", src.Key(), creds.Fingerprint())
	previous, current := c.recall(key, now, period)
	if current {
		return copyOf(previous.listed), previous.err
	}
	flight := c.flights.DoChan(key, func() (any, error) {
		// Another fetch may have finished since the recall above.
		a, ok := c.recall(key, now, period)
		if !ok {
			// Others share this fetch, so it outlives the caller who began it.
			began := time.Now()
			a = fetchFrom(context.WithoutCancel(ctx), now, failed, func(ctx context.Context) (any, error) { return src.List(ctx, c.client, creds) })
			if took := time.Since(began); took >= c.Wait {
				a.at, a.late = now.Add(took), true
			}
			c.keep(key, a)
		}
		return a.listed, a.err
	})
	select {
	case <-ctx.Done():
		return nil, failed(fetch.Explain(ctx.Err()))
	case <-time.After(c.Wait):
		// The previous answer stands in, so that a slow source does not count as down while it is read again.
		// A previous error stands in too, so that the message on the records does not change.
		if previous.err != nil || previous.late && period > 0 && now.Sub(previous.at) < max(period, lateAnswerMemory)+2*FetchTimeout {
			return copyOf(previous.listed), previous.err
		}
		return nil, failed(errStillListing)
	case result := <-flight:
		return copyOf(result.Val), result.Err
	}
}

func fetchFrom(ctx context.Context, now time.Time, failed func(error) error, list func(context.Context) (any, error)) (a answer) {
	ctx, cancel := context.WithTimeout(ctx, FetchTimeout)
	defer cancel()
	// No caller's recovery reaches this goroutine.
	defer func() {
		if recover() != nil {
			a = answer{at: now, err: failed(errors.New("its answer broke the reader; please report this"))}
		}
	}()
	listed, err := list(ctx)
	if err == nil {
		return answer{at: now, listed: listed}
	}
	a = answer{at: now, err: err}
	if status := (*fetch.StatusError)(nil); errors.As(err, &status) {
		a.wait = status.Wait(now)
	}
	return a
}

func (c *Cache) keep(key string, a answer) {
	if a.err != nil {
		c.failures.Put(key, a, len(key)+bytesPerFailure)
		c.lists.Remove(key)
		return
	}
	c.lists.Put(key, a, len(key)+size.Of(a.listed))
	c.failures.Remove(key)
}

func (c *Cache) recall(key string, now time.Time, period time.Duration) (answer, bool) {
	a, ok := c.failures.Get(key)
	if !ok {
		a, ok = c.lists.Get(key)
	}
	switch {
	case a.wait > 0:
		period = a.wait
	case a.err != nil:
		period = min(period, MaxFailureMemory)
	case a.late:
		period = max(period, lateAnswerMemory)
	}
	// Callers read their clocks at different moments, so now may be the earlier.
	return a, ok && now.Sub(a.at).Abs() < period
}
