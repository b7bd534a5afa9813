package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// FetchTimeout is how long a source has for its whole list.
	FetchTimeout = 20 * time.Second
	// MaxFailureMemory is the longest that an ordinary failure is remembered.
	MaxFailureMemory = time.Minute
	// MaxRetryAfter is the longest that a server can ask to be left alone.
	MaxRetryAfter = time.Hour
	// MaxCacheEntries is the most answers that a Cache keeps.
	MaxCacheEntries = 256
)

// A Cache asks each source once for a whole fleet. It is safe for concurrent use.
type Cache struct {
	client  *http.Client
	flights singleflight.Group

	mu      sync.Mutex
	answers map[string]answer
}

type answer struct {
	releases []Release
	err      error
	at       time.Time
	wait     time.Duration // from Retry-After
}

// NewCache returns an empty cache. A nil client is the default one.
func NewCache(client *http.Client) *Cache {
	return &Cache{client: cmp.Or(client, &http.Client{}), answers: map[string]answer{}}
}

// Releases returns what src offers, asking it at most once per period. A period
// of zero asks afresh, unless the server's Retry-After has yet to pass.
func (c *Cache) Releases(ctx context.Context, src Source, creds Credentials, now time.Time, period time.Duration) ([]Release, error) {
	key := fmt.Sprintf("%s %x", src.Key(), creds.fingerprint())
	if a, ok := c.recall(key, now, period); ok {
		return slices.Clone(a.releases), a.err
	}
	flight := c.flights.DoChan(key, func() (any, error) {
		// Another flight may have landed since the look above.
		a, ok := c.recall(key, now, period)
		if !ok {
			// Others share this fetch, so it outlives the caller who began it.
			a = c.fetch(context.WithoutCancel(ctx), src, creds, now)
			c.remember(key, a)
		}
		return a.releases, a.err
	})
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("cannot list the versions of %s: %w", quote(src.Key()), Explain(ctx.Err()))
	case result := <-flight:
		releases, _ := result.Val.([]Release)
		return slices.Clone(releases), result.Err
	}
}

func (c *Cache) fetch(ctx context.Context, src Source, creds Credentials, now time.Time) (a answer) {
	ctx, cancel := context.WithTimeout(ctx, FetchTimeout)
	defer cancel()
	// No caller's recovery reaches this goroutine.
	defer func() {
		if recover() != nil {
			a = answer{at: now, err: fmt.Errorf("cannot list the versions of %s: its answer broke the reader; please report this", quote(src.Key()))}
		}
	}()
	releases, err := src.List(ctx, c.client, creds)
	if err == nil {
		return answer{at: now, releases: releases}
	}
	a = answer{at: now, err: err}
	if status := (*statusError)(nil); errors.As(err, &status) {
		a.wait = min(max(status.wait, status.date.Sub(now)), MaxRetryAfter)
	}
	return a
}

func (c *Cache) recall(key string, now time.Time, period time.Duration) (answer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a, ok := c.answers[key]
	switch {
	case a.wait > 0:
		period = a.wait
	case a.err != nil:
		period = min(period, MaxFailureMemory)
	}
	// Callers read their clocks at different moments, so now may be the earlier.
	return a, ok && now.Sub(a.at).Abs() < period
}

func (c *Cache) remember(key string, a answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.answers, key)
	if len(c.answers) >= MaxCacheEntries {
		oldest := ""
		for k, other := range c.answers {
			if oldest == "" || other.at.Before(c.answers[oldest].at) {
				oldest = k
			}
		}
		delete(c.answers, oldest)
	}
	c.answers[key] = a
}
