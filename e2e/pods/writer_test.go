package pods_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// A store is a database that keeps numbers.
type store interface {
	add(ctx context.Context, number int) error
	all(ctx context.Context) ([]int, error)
}

// databasePause is the time between two writes to a database.
const databasePause = 100 * time.Millisecond

// A writer is a client that adds one new number after another, until the spec ends.
type writer struct {
	store
	pause time.Duration

	mu           sync.Mutex
	acknowledged []int
	times        []time.Time
	refused      time.Duration
}

// startWriter returns once some writes have been acknowledged. At the end of the spec it checks all of them.
func startWriter(name string, to store, pause time.Duration) *writer {
	GinkgoHelper()
	w := &writer{store: to, pause: pause}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for number := 1; ctx.Err() == nil; number++ {
			w.try(ctx, number)
		}
	})
	DeferCleanup(func() {
		defer stop()
		if CurrentSpecReport().Failed() {
			return
		}
		w.expectServed()
		stop()
		running.Wait()
		w.expectKeptIn(w.store, time.Now())
		AddReportEntry("Client of "+name, fmt.Sprintf("%d writes acknowledged and kept; refused for %s", len(w.acknowledged), w.refused.Round(100*time.Millisecond)))
	})
	w.expectServed()
	return w
}

func (w *writer) try(ctx context.Context, number int) {
	began := time.Now()
	select {
	case <-time.After(w.pause):
	case <-ctx.Done():
		return
	}
	limited, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := w.add(limited, number)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.acknowledged, w.times = append(w.acknowledged, number), append(w.times, time.Now())
	} else if ctx.Err() == nil && len(w.acknowledged) > 0 {
		w.refused += time.Since(began)
	}
}

// before lists the writes that were acknowledged before a time.
func (w *writer) before(limit time.Time) []int {
	w.mu.Lock()
	defer w.mu.Unlock()
	count, _ := slices.BinarySearchFunc(w.times, limit, time.Time.Compare)
	return slices.Clone(w.acknowledged[:count])
}

func (w *writer) expectServed() {
	GinkgoHelper()
	count := func() int { return len(w.before(time.Now())) }
	Eventually(count).WithTimeout(time.Minute).Should(BeNumerically(">", count()+1), "The client is refused.")
}

// expectKeptIn expects a store to have each write that was acknowledged before a time.
func (w *writer) expectKeptIn(in store, limit time.Time) {
	GinkgoHelper()
	var kept []int
	Eventually(func() (err error) {
		kept, err = in.all(context.Background())
		return err
	}).WithTimeout(time.Minute).Should(Succeed())
	wanted := w.before(limit)
	Expect(wanted).NotTo(BeEmpty())
	Expect(slices.DeleteFunc(wanted, func(number int) bool { return slices.Contains(kept, number) })).To(BeEmpty(), "These acknowledged writes are lost.")
}
