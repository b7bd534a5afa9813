// Package notify decides what to tell whom, and sends it.
//
// News is stored on records and on the fleet, in no order that a cursor could
// follow. So the outbox queues each id when it is first seen, and each receiver
// has its place in that queue.
package notify

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const (
	idLength = 12
	// visibleWithin is the longest that news may take from its tick to Crossplane's cache.
	visibleWithin = time.Hour
	// maxQueued keeps the outbox under the size of an object.
	maxQueued = 80_000
)

// A Piece is news with the instance that it is about. News about the fleet has no instance.
type Piece struct {
	v1alpha1.News
	Namespace, Name string
	// Run is the one whose end the news tells, while the record has it.
	Run *v1alpha1.PastRun
	// CalledOff are the runs just before that one which had no news of their own.
	CalledOff []v1alpha1.PastRun
	// tally is the fleet's, for a receiver that gets the news of all instances.
	tally *v1alpha1.Tally
	// weekly is set for a Summary.
	weekly *weekly
}

// Instance is "namespace/name", a cluster-scoped name, or nothing.
func (p Piece) Instance() string { return names.Key(p.Namespace, p.Name) }

// A queue is an outbox's ids, with the news that is still stored under them.
type queue struct {
	ids    []string
	stored map[string]Piece
}

func readQueue(status *v1alpha1.OutboxStatus, stored []Piece) *queue {
	q := &queue{stored: make(map[string]Piece, len(stored))}
	for rest := status.Queue; len(rest) >= idLength; rest = rest[idLength:] {
		q.ids = append(q.ids, rest[:idLength])
	}
	for _, piece := range stored {
		if len(piece.ID) == idLength {
			q.stored[piece.ID] = piece
		}
	}
	return q
}

// extend queues the news that is neither queued yet nor older than since. Stored lists each object's news oldest first.
func (q *queue) extend(stored []Piece, since time.Time) {
	queued := make(map[string]bool, len(q.ids))
	for _, id := range q.ids {
		queued[id] = true
	}
	var fresh []Piece
	for _, piece := range stored {
		if !queued[piece.ID] && len(piece.ID) == idLength && !piece.At.Time.Before(since) {
			queued[piece.ID], fresh = true, append(fresh, piece)
		}
	}
	slices.SortStableFunc(fresh, func(a, b Piece) int { return cmp.Or(a.At.Compare(b.At.Time), cmp.Compare(a.Instance(), b.Instance())) })
	for _, piece := range fresh {
		q.ids = append(q.ids, piece.ID)
	}
}

// add queues a piece however old it is, unless it is queued.
func (q *queue) add(piece Piece) {
	if q.stored[piece.ID] = piece; !slices.Contains(q.ids, piece.ID) {
		q.ids = append(q.ids, piece.ID)
	}
}

// store writes the queue back. It drops an id once every receiver has passed it and its news is no longer recent, or when the
// queue is full. Since moves past the dropped news, so that it is not queued again.
func (q *queue) store(status *v1alpha1.OutboxStatus, now time.Time) {
	passed := len(q.ids)
	for _, r := range status.Receivers {
		passed = min(passed, int(r.Next))
	}
	drop := 0
	for ; drop < len(q.ids); drop++ {
		piece, stored := q.stored[q.ids[drop]]
		recent := stored && now.Sub(piece.At.Time) <= visibleWithin
		if (drop >= passed || recent) && len(q.ids)-drop <= maxQueued {
			break
		}
		if stored && !piece.At.Before(&status.Since) {
			status.Since = metav1.NewTime(piece.At.Add(time.Second))
		}
	}
	for i := range status.Receivers {
		r := &status.Receivers[i]
		r.Dropped += int64(max(drop-int(r.Next), 0))
		r.Next = count(int(r.Next) - drop)
	}
	status.Queue = strings.Join(q.ids[drop:], "")
}

func count(n int) int32 { return int32(min(max(n, 0), math.MaxInt32)) } //nolint:gosec // It is clamped.
