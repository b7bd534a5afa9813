package notify

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	firstBackOff = 5 * time.Second
	// maxBackOff bounds how long a receiver waits for its news after it has recovered.
	maxBackOff = 5 * time.Minute
	// roundTimeout leaves most of Crossplane's two minutes for writing the outbox.
	roundTimeout = 30 * time.Second
)

// errPanicked leaves out the panic's value, which may hold a receiver's URL.
var errPanicked = errors.New("the attempt hit an internal error and will be repeated; please report this")

// A Sender posts one message to a receiver.
type Sender func(ctx context.Context, receiver string, m Message) error

// An Instance is what routing needs to know of an instance.
type Instance struct {
	Labels  labels.Set
	Version string
}

// A Round is one attempt to bring every receiver up to date.
type Round struct {
	Policy *policy.Policy
	Now    time.Time
	// Stored is all the news on the fleet and the records. Each object's news is listed oldest first.
	Stored []Piece
	// Tally is the fleet's.
	Tally v1alpha1.Tally
	// Instances are by "namespace/name". They are needed only for receivers with a selector.
	Instances map[string]Instance
	// Facts reads every record whole. It is called at most once, and only when a Summary is sent.
	Facts func() *summary.Facts
	// Send is nil for a round that only queues.
	Send Sender
}

// Run queues what is new, sends what is due, and notes the outcome in status.
func (r Round) Run(ctx context.Context, status *v1alpha1.OutboxStatus) {
	// A Since in the future was written by a wrong clock, and would hide news.
	if status.Since.IsZero() || status.Since.After(r.Now.Add(time.Minute)) {
		status.Since = metav1.NewTime(r.Now.Add(-visibleWithin))
	}
	q := readQueue(status, r.Stored)
	receivers := make([]v1alpha1.ReceiverStatus, len(r.Policy.Receivers))
	for i, receiver := range r.Policy.Receivers {
		receivers[i] = v1alpha1.ReceiverStatus{Name: receiver.Name, Next: count(len(q.ids))}
		if at := slices.IndexFunc(status.Receivers, func(s v1alpha1.ReceiverStatus) bool { return s.Name == receiver.Name }); at >= 0 {
			receivers[i] = status.Receivers[at]
			receivers[i].Next = count(min(int(receivers[i].Next), len(q.ids)))
		}
	}
	q.extend(r.Stored, status.Since.Time)
	r.Facts = sync.OnceValue(r.Facts)
	for i, receiver := range r.Policy.Receivers {
		r.queueSummary(q, receiver, &receivers[i])
	}

	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	var group sync.WaitGroup
	for i, receiver := range r.Policy.Receivers {
		group.Go(func() {
			// The step's own recovery does not reach this goroutine.
			defer func() {
				if recover() != nil {
					r.backOff(&receivers[i], errPanicked)
				}
			}()
			r.serve(ctx, q, receiver, &receivers[i])
		})
	}
	group.Wait()

	status.Receivers, status.Pending, status.Message = receivers, 0, ""
	for _, s := range receivers {
		if status.Pending += s.Pending; s.Error != "" && status.Message == "" {
			status.Message = "receiver " + s.Name + ": " + s.Error
		}
	}
	q.store(status, r.Now)
}

func (r Round) serve(ctx context.Context, q *queue, receiver policy.Receiver, s *v1alpha1.ReceiverStatus) {
	var pending []Piece
	var places []int
	for place := int(s.Next); place < len(q.ids); place++ {
		if piece, stored := q.stored[q.ids[place]]; stored && r.wants(receiver, piece) {
			if receiver.Selector.Empty() {
				piece.tally = &r.Tally // It counts the runs of all tenants.
			}
			pending, places = append(pending, piece), append(places, place)
		}
	}
	passed := 0
	if len(pending) > 0 && r.due(receiver, s, pending) {
		passed = newDelivery(r, receiver, s, pending).run(ctx)
	}
	if len(pending) == 0 {
		forgive(s)
	}
	s.Next, s.Pending = count(append(places, len(q.ids))[passed]), count(len(pending)-passed)
	r.passSummary(q, receiver, s)
}

// send turns a panic into an error, so that the messages that were sent before it still count.
func (r Round) send(ctx context.Context, receiver string, m Message) (err error) {
	defer func() {
		if recover() != nil {
			err = errPanicked
		}
	}()
	return r.Send(ctx, receiver, m)
}

func forgive(s *v1alpha1.ReceiverStatus) { s.Error, s.Strikes, s.RetryAt, s.Failed = "", 0, nil, 0 }

func (r Round) due(receiver policy.Receiver, s *v1alpha1.ReceiverStatus, pending []Piece) bool {
	switch {
	case r.Send == nil:
		return false
	case s.RetryAt != nil:
		return !r.Now.Before(s.RetryAt.Time) || s.RetryAt.Sub(r.Now) > fetch.MaxRetryAfter
	case s.LastSentAt == nil || r.Now.Sub(s.LastSentAt.Time).Abs() >= receiver.DigestEvery:
		return true
	}
	// News older than DigestEvery was left over by the last round, and does not wait for another digest.
	return slices.ContainsFunc(pending, func(p Piece) bool { return urgent(p.Kind) || r.Now.Sub(p.At.Time) > receiver.DigestEvery })
}

func (r Round) backOff(s *v1alpha1.ReceiverStatus, err error) {
	wait := min(firstBackOff<<min(max(s.Strikes, 0), 10), maxBackOff)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		wait = max(wait, refusal.RetryAfter)
	}
	s.Error, s.Strikes, s.Errors, s.RetryAt = err.Error(), s.Strikes+1, s.Errors+1, &metav1.Time{Time: r.Now.Add(wait).Truncate(time.Second)}
}

func (r Round) wants(receiver policy.Receiver, piece Piece) bool {
	switch {
	case piece.weekly != nil:
		return piece.weekly.receiver == receiver.Name
	case len(receiver.News) > 0 && !slices.Contains(receiver.News, piece.Kind):
		return false
	case receiver.Selector.Empty():
		return true
	case piece.Name != "":
		instance, exists := r.Instances[piece.Instance()]
		return exists && receiver.Selector.Matches(instance.Labels)
	case piece.Kind != v1alpha1.NewsVersionAvailable:
		return false // The fleet's other news names or counts instances that may be another tenant's.
	}
	offered, _ := r.Policy.Pattern().Parse(piece.Target)
	for _, instance := range r.Instances {
		if !receiver.Selector.Matches(instance.Labels) {
			continue
		}
		if current, err := r.Policy.Pattern().Parse(instance.Version); err == nil && current.Family() == offered.Family() && version.Compare(offered, current) > 0 {
			return true
		}
	}
	return false
}

// urgent news does not wait for a digest.
func urgent(kind v1alpha1.NewsKind) bool {
	return slices.Contains([]v1alpha1.NewsKind{v1alpha1.NewsFailed, v1alpha1.NewsRolledBack, v1alpha1.NewsRecovered,
		v1alpha1.NewsHalted, v1alpha1.NewsResumed, v1alpha1.NewsApprovalNeeded, v1alpha1.NewsOutage, v1alpha1.NewsOutageOver,
		v1alpha1.NewsFunctionChanged, v1alpha1.NewsSummary}, kind)
}
