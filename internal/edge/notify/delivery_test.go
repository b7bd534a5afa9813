package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("A receiver that refuses a message", func() {
	const bad, good = v1alpha1.NewsVersionAvailable, v1alpha1.NewsRolledBack
	var (
		round    notify.Round
		status   v1alpha1.OutboxStatus
		wanted   []string
		taken    []string
		requests int
		// answer is the code for a message with news of these kinds.
		answer func(kinds []v1alpha1.NewsKind) int
	)
	refusing := func(code int) func([]v1alpha1.NewsKind) int {
		return func(kinds []v1alpha1.NewsKind) int {
			return map[bool]int{true: code, false: 200}[slices.Contains(kinds, bad)]
		}
	}
	store := func(count int, kind v1alpha1.NewsKind) {
		for range count {
			id := fmt.Sprintf("%012d", len(round.Stored))
			round.Stored = append(round.Stored, notify.Piece{News: v1alpha1.News{ID: id, Kind: kind, At: metav1.NewTime(round.Now)}})
			if kind != bad {
				wanted = append(wanted, id)
			}
		}
	}
	rounds := func(count int) {
		for range count {
			round.Run(context.Background(), &status)
			round.Now = round.Now.Add(5 * time.Minute)
		}
	}
	BeforeEach(func() {
		status, wanted, taken, requests = v1alpha1.OutboxStatus{}, nil, nil, 0
		receiver := policy.Receiver{Name: "bus", Format: policy.FormatCloudEvents, Selector: labels.Everything()}
		round = notify.Round{Policy: &policy.Policy{Name: "redis", Receivers: []policy.Receiver{receiver}}}
		round.Now = time.Date(2027, 1, 5, 22, 0, 0, 0, time.UTC)
		round.Send = func(_ context.Context, _ string, m notify.Message) error {
			var event struct {
				Data struct{ News []v1alpha1.News }
			}
			if err := json.Unmarshal(m.Body, &event); err != nil {
				return err
			}
			var kinds []v1alpha1.NewsKind
			var ids []string
			for _, news := range event.Data.News {
				kinds, ids = append(kinds, news.Kind), append(ids, news.ID)
			}
			requests++
			if code := answer(kinds); code != 200 {
				return &notify.Refusal{Code: code}
			}
			taken = append(taken, ids...)
			return nil
		}
	})

	DescribeTable("gets all other news, once and in order", func(code, each, needed int) {
		answer = refusing(code)
		for range 2 {
			store(each, bad)
			store(each, good)
		}
		rounds(needed)
		Expect(taken).To(Equal(wanted))
		Expect(status).To(And(HaveField("Pending", BeZero()), HaveField("Message", BeEmpty())))
		Expect(status.Receivers[0]).To(And(HaveField("Delivered", int64(2*each)), HaveField("Refused", int64(2*each)),
			HaveField("LastRefusal", ContainSubstring("answered %d", code))))
	},
		Entry("after a 400", 400, 1, 1), Entry("after a 422 to a digest", 422, 60, 1), Entry("after a 413 to one piece", 413, 2, 1),
		Entry("after a 500 that lasts", 500, 1, 4), Entry("after a 403 that lasts, to a digest", 403, 60, 4))

	It("gets news that comes long after the refused piece", func() {
		answer = refusing(400)
		store(1, bad)
		rounds(10)
		Expect(status.Message).To(ContainSubstring("400"))
		store(1, good)
		rounds(1)
		Expect(taken).To(Equal(wanted))
	})

	DescribeTable("loses nothing, and is not flooded, while it refuses everything", func(code int) {
		answer = func([]v1alpha1.NewsKind) int { return code }
		store(300, good)
		rounds(10)
		Expect(requests).To(BeNumerically("<", 50))
		answer = refusing(code)
		rounds(1)
		Expect(taken).To(Equal(wanted))
	}, Entry(nil, 400), Entry(nil, 401), Entry(nil, 500), Entry(nil, 503))

	It("loses nothing if it recovers between two messages", func() {
		answer = func([]v1alpha1.NewsKind) int { return map[bool]int{true: 400, false: 200}[requests == 1] }
		store(3, good)
		rounds(1)
		Expect(taken).To(ConsistOf(wanted))
	})
})
