package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// doubtAfter is the number of failures in a row after which an answer such as 403 or 500 may be about the message.
const doubtAfter = 3

// A delivery is what one round sends to one receiver.
type delivery struct {
	Round
	receiver policy.Receiver
	status   *v1alpha1.ReceiverStatus
	pending  []Piece
	// passed counts the pieces that have arrived, or were given up.
	passed int
	// again is the size of the message that failed last. It is sent again as it was, so that it keeps its id.
	again int
	// most limits a digest while a refused piece is sought in it.
	most int
	// ahead is the place of a piece that was sent out of turn, and so has shown that the receiver works. It is 0 if there is none.
	ahead int
	// stuck is true of a receiver that has failed doubtAfter times in a row.
	stuck bool
}

func newDelivery(r Round, receiver policy.Receiver, s *v1alpha1.ReceiverStatus, pending []Piece) *delivery {
	return &delivery{Round: r, receiver: receiver, status: s, pending: pending,
		again: min(max(int(s.Failed), 0), len(pending)), most: len(pending), stuck: s.Strikes >= doubtAfter}
}

// run sends messages until the receiver fails or the round is over, and counts the pieces that need not be sent again.
func (d *delivery) run(ctx context.Context) int {
	for s := d.status; d.passed < len(d.pending) && ctx.Err() == nil; {
		batch := d.next()
		message, shrinks := d.compose(batch)
		err := d.send(ctx, d.receiver.Name, message)
		switch tooLarge := codeOf(err) == http.StatusRequestEntityTooLarge; {
		case err == nil:
			d.arrived(batch)
			d.pass(len(batch))
			d.most = min(2*d.most, len(d.pending))
		case tooLarge && shrinks:
			s.MaxBytes, s.Errors = count(len(message.Body)/2), s.Errors+1
			s.Note = fmt.Sprintf("it answered 413 to a message of %d bytes, so its messages are kept to half of that", len(message.Body))
		case d.mayBeAboutMessage(err) && len(batch) > 1:
			d.most = len(batch) / 2
		case d.mayBeAboutMessage(err) && d.ahead > 0:
			s.Refused, s.Errors = s.Refused+1, s.Errors+1
			s.LastRefusal = fmt.Sprintf("it answered %d to the news %s, of the kind %s, and took other news",
				codeOf(err), batch[0].ID, batch[0].Kind)
			d.pass(1)
		case d.mayBeAboutMessage(err) && d.sendAhead(ctx):
			// The piece gets one more try, in case the receiver has just recovered.
		default:
			if tooLarge {
				s.MaxBytes, s.Note = 0, "" // Smaller messages did not help, so the limit is lifted.
			}
			d.backOff(s, err)
			s.Failed = count(len(batch))
			return d.passed
		}
	}
	return d.passed
}

func (d *delivery) next() []Piece {
	end := min(d.passed+d.most, len(d.pending))
	switch {
	case d.passed < d.again:
		end = min(end, d.again)
	case d.receiver.Format == policy.FormatCloudEvents && len(d.pending)-d.again <= maxSingly:
		end = d.passed + 1
	}
	if d.passed < d.ahead {
		end = min(end, d.ahead)
	}
	batch := d.pending[d.passed:end]
	// A Summary has a message to itself.
	switch at := slices.IndexFunc(batch, func(p Piece) bool { return p.weekly != nil }); {
	case at == 0:
		return batch[:1]
	case at > 0:
		batch = batch[:at]
	}
	return batch[:fitting(d.receiver.Format, d.Policy.Name, batch, d.limit())]
}

func (d *delivery) limit() int { return min(cmp.Or(int(d.status.MaxBytes), maxBytes), maxBytes) }

// compose also tells whether a lower limit would give a smaller message.
func (d *delivery) compose(batch []Piece) (_ Message, shrinks bool) {
	if batch[0].weekly != nil {
		return composeSummary(d.receiver.Format, d.Policy.Name, batch[0], d.limit())
	}
	return compose(d.receiver.Format, d.Policy.Name, batch), len(batch) > 1
}

func (d *delivery) pass(pieces int) {
	d.passed += pieces
	if d.passed == d.ahead {
		d.passed++
	}
}

func (d *delivery) arrived(batch []Piece) {
	d.status.Delivered, d.status.LastSentAt = d.status.Delivered+int64(len(batch)), &metav1.Time{Time: d.Now}
	if batch[0].weekly != nil {
		summaryArrived(d.receiver, d.status.Summary)
	}
	forgive(d.status)
}

// sendAhead tells whether the receiver takes a later piece. One that takes none keeps all its news until it is mended.
// It tries the oldest piece of each kind, and the newest of all.
func (d *delivery) sendAhead(ctx context.Context) bool {
	var tried []v1alpha1.NewsKind
	for place := d.passed + 1; place < len(d.pending); place++ {
		if slices.Contains(tried, d.pending[place].Kind) && place < len(d.pending)-1 {
			continue
		}
		tried = append(tried, d.pending[place].Kind)
		batch := d.pending[place : place+1]
		message, _ := d.compose(batch)
		err := d.send(ctx, d.receiver.Name, message)
		if err == nil {
			d.ahead = place
			d.arrived(batch)
		}
		if !d.mayBeAboutMessage(err) {
			break
		}
	}
	return d.ahead > 0
}

func (d *delivery) mayBeAboutMessage(err error) bool {
	switch codeOf(err) {
	case http.StatusBadRequest, http.StatusNotAcceptable, http.StatusConflict, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return true
	case http.StatusForbidden, http.StatusInternalServerError, http.StatusNotImplemented:
		return d.stuck
	}
	return false
}

// codeOf is 0 unless the receiver has answered with a refusal.
func codeOf(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return 0
}
