package notify_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "internal/edge/notify")
}

var _ = Describe("A panic in a round", func() {
	var round notify.Round
	var status v1alpha1.OutboxStatus

	BeforeEach(func() {
		now := time.Date(2027, 1, 5, 22, 0, 0, 0, time.UTC)
		round, status = notify.Round{Policy: &policy.Policy{Name: "redis"}, Now: now}, v1alpha1.OutboxStatus{}
		for _, name := range []string{"broken", "sound"} {
			receiver := policy.Receiver{Name: name, Format: policy.FormatCloudEvents, Selector: labels.Everything()}
			round.Policy.Receivers = append(round.Policy.Receivers, receiver)
		}
		for _, id := range []string{"000000000001", "000000000002"} {
			round.Stored = append(round.Stored, notify.Piece{News: v1alpha1.News{ID: id, Kind: v1alpha1.NewsHalted, At: metav1.NewTime(now)}})
		}
	})

	It("fails the sender's attempt, keeps what was sent, and tells no secret", func(ctx SpecContext) {
		calls := 0
		round.Send = func(_ context.Context, receiver string, _ notify.Message) error {
			if receiver == "broken" {
				if calls++; calls == 2 {
					panic("https://hooks.example.org/s3cret")
				}
			}
			return nil
		}
		round.Run(ctx, &status)
		Expect(status.Message).To(And(HavePrefix("receiver broken: the attempt hit an internal error"), Not(ContainSubstring("s3cret"))))
		Expect(status.Receivers).To(HaveExactElements(HaveField("Delivered", int64(1)), HaveField("Delivered", int64(2))))

		round.Now = status.Receivers[0].RetryAt.Time
		round.Run(ctx, &status)
		Expect(status.Message).To(BeEmpty())
		Expect(status.Receivers).To(HaveEach(HaveField("Delivered", int64(2))))
	})

	It("fails only one receiver when it comes before the sending", func(ctx SpecContext) {
		round.Policy.Receivers[0].Selector = nil
		round.Send = func(context.Context, string, notify.Message) error { return nil }
		round.Run(ctx, &status)
		Expect(status.Message).To(HavePrefix("receiver broken: the attempt hit an internal error"))
		Expect(status.Receivers).To(HaveExactElements(HaveField("Next", int32(0)), HaveField("Delivered", int64(2))))
	})
})
