// Package roster remembers, in one replica, the policies of a cluster that has many.
//
// Each Operation needs the other policies. If each listed them, the work would grow with the square of their number, and
// the hundred Operations that Crossplane runs at once would each hold a copy.
package roster

import (
	"context"
	"iter"
	"maps"
	"sync"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// FreshFor is how long a list serves before an Operation asks for a new one. It serves as long again while that is on its way.
	FreshFor = 30 * time.Second
	// lease is how long others wait for an Operation that has asked. Its answer may go to another replica.
	lease = 2 * time.Second
	// longestWait is for all leases together.
	longestWait = 20 * time.Second
)

// A List is the policies at one time. Many Operations share it, so it must not be changed.
type List struct {
	// Names has all. Policies lacks those that cannot be read or are being deleted.
	Names    []string
	Policies []*v1alpha1.MaintenancePolicy

	at   time.Time
	seen map[string]sighting
}

// A sighting changes with all that one policy means to another.
type sighting struct {
	uid        string
	generation int64
	labels     map[string]string
}

// Crowded is true of a list that is worth remembering.
func (l *List) Crowded() bool { return len(l.Names) > policy.Crowd }

// has is false of a policy that is new or edited. Its own Operation so tells the others of it before it can act.
func (l *List) has(own *cluster.Object) bool {
	if own == nil {
		return true
	}
	seen := l.seen[own.GetName()]
	return seen.uid == string(own.GetUID()) && seen.generation == own.GetGeneration() && maps.Equal(seen.labels, own.GetLabels())
}

// Read makes a List.
func Read(objects iter.Seq[*cluster.Object], now time.Time) *List {
	l := &List{at: now, seen: map[string]sighting{}}
	for object := range objects {
		l.Names = append(l.Names, object.GetName())
		l.seen[object.GetName()] = sighting{string(object.GetUID()), object.GetGeneration(), object.GetLabels()}
		if stored, err := cluster.As[v1alpha1.MaintenancePolicy](object); err == nil && stored.DeletionTimestamp == nil {
			stored.Annotations = nil // kubectl keeps a copy of the whole policy there.
			l.Policies = append(l.Policies, stored)
		}
	}
	return l
}

// A Roster is only a cache. A nil one remembers nothing.
type Roster struct {
	mutex sync.Mutex
	last  *List
	// askedAt is when an Operation was last sent to ask. Stored is closed by the next answer.
	askedAt time.Time
	stored  chan struct{}
}

// New returns an empty Roster.
func New() *Roster { return &Roster{stored: make(chan struct{})} }

// A Need is what an Operation wants of a list.
type Need struct {
	Now time.Time
	// Own is the Operation's policy, as the API server has it. It may be nil.
	Own *cluster.Object
	// Underway is true after a step's first call. Crossplane allows few, so the step is not sent to ask if the list can still serve.
	Underway bool
	// InBurst is true of an Operation that may be one of hundreds, even if the last list was short.
	InBurst bool
}

// Recall returns nil if the caller must list the policies, and Store them. Unless they are few, one caller does so at a time.
func (r *Roster) Recall(ctx context.Context, need Need) *List {
	if r == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for {
		list, answered := r.recall(need)
		if answered == nil {
			return list
		}
		select {
		case <-ctx.Done():
			return nil
		case <-answered:
		case <-time.After(lease):
		}
	}
}

// recall returns a channel if the caller must wait for another's answer.
func (r *Roster) recall(need Need) (_ *List, answered <-chan struct{}) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	asked := time.Since(r.askedAt) < lease
	switch l := r.last; {
	case l == nil:
	case !l.Crowded() && !need.InBurst:
		return nil, nil
	case l.Crowded() && l.has(need.Own):
		if age := need.Now.Sub(l.at).Abs(); age < FreshFor || age < 2*FreshFor && (asked || need.Underway) {
			return l, nil
		}
	}
	if asked {
		return nil, r.stored
	}
	r.askedAt = time.Now()
	return nil, nil
}

// Store keeps a list for other Operations.
func (r *Roster) Store(l *List) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	close(r.stored)
	r.last, r.askedAt, r.stored = l, time.Time{}, make(chan struct{})
}
