package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("A Summary of many instances", func() {
	due := time.Date(2027, 3, 8, 9, 0, 0, 0, time.UTC)
	var (
		round  notify.Round
		status v1alpha1.OutboxStatus
		bodies chan string
		reads  int
	)
	// Each instance has a long name, and one of 500 versions that grow sixfold in JSON.
	prepare := func(instances, accepts int, formats ...string) {
		weekly, err := schedule.ParseWeekly("Mon 09:00", 0, nil)
		Expect(err).NotTo(HaveOccurred())
		round, status = notify.Round{Policy: &policy.Policy{Name: "redis"}, Now: due}, v1alpha1.OutboxStatus{}
		bodies, reads = make(chan string, 10), 0
		for _, format := range formats {
			receiver := policy.Receiver{Name: format, Format: format, Selector: labels.Everything(), Summary: &weekly}
			round.Policy.Receivers = append(round.Policy.Receivers, receiver)
		}
		round.Facts = func() *summary.Facts {
			reads++
			facts := summary.NewFacts(round.Policy, nil, round.Now)
			for i := range instances {
				to := v1alpha1.Values{Version: fmt.Sprint(i%500, strings.Repeat("<", 1000))}
				run := v1alpha1.PastRun{RunSummary: v1alpha1.RunSummary{Kind: v1alpha1.RunUpgrade, To: to},
					FinishedAt: metav1.NewTime(due.Add(-24 * time.Hour)), Outcome: v1alpha1.OutcomeSucceeded}
				failed := run
				failed.Outcome = v1alpha1.OutcomeRolledBack
				facts.Add(fmt.Sprintf("%063d/%0253d", i, i), &v1alpha1.MaintenanceRecord{Status: v1alpha1.RecordStatus{
					Version: v1alpha1.Movement{Target: to.Version}, History: []v1alpha1.PastRun{run, failed}}})
			}
			return facts
		}
		round.Send = func(_ context.Context, _ string, m notify.Message) error {
			if len(m.Body) > accepts {
				return &notify.Refusal{Code: http.StatusRequestEntityTooLarge}
			}
			bodies <- string(m.Body)
			return nil
		}
	}

	It("is one CloudEvent within 60 KiB, whose counts are whole", Label("large"), func(ctx SpecContext) {
		prepare(15_000, 60<<10, policy.FormatCloudEvents)
		round.Run(ctx, &status)
		Expect(status.Receivers).To(ConsistOf(And(HaveField("Delivered", int64(1)), HaveField("Errors", int64(0)))))
		var event struct{ Data notify.Data }
		Expect(json.Unmarshal([]byte(<-bodies), &event)).To(Succeed())
		done := event.Data.News[0].Summary.Done
		Expect(done.Instances).To(Equal(15_000))
		Expect(len(done.Lines) + done.MoreLines).To(Equal(500))
		Expect(done.Lines).To(HaveEach(And(HaveField("Instances", 30), HaveField("Names", Not(BeEmpty())))))
	})

	It("is one Slack message within 12,000 characters", Label("large"), func(ctx SpecContext) {
		prepare(15_000, 12_000, policy.FormatSlack)
		round.Run(ctx, &status)
		Expect(status.Receivers).To(ConsistOf(And(HaveField("Delivered", int64(1)), HaveField("Errors", int64(0)))))
		Expect(<-bodies).To(And(ContainSubstring("Done: 15000 instances"), ContainSubstring("more lines")))
	})

	It("is shortened after a 413, and waits if its counts alone are too large", func(ctx SpecContext) {
		prepare(100, 2000, policy.FormatCloudEvents)
		round.Run(ctx, &status)
		Expect(bodies).To(Receive(ContainSubstring(`"done":{"instances":100,"moreLines":100}`)))

		prepare(100, 100, policy.FormatCloudEvents)
		round.Run(ctx, &status)
		Expect(status).To(And(HaveField("Pending", int32(1)), HaveField("Message", ContainSubstring("raise its limit"))))
	})

	It("reads the records once for all receivers, and only in a round that sends", func(ctx SpecContext) {
		prepare(1, 60<<10, policy.FormatCloudEvents, policy.FormatSlack)
		send := round.Send
		at := func(after time.Duration) int {
			round.Now = due.Add(after)
			round.Run(ctx, &status)
			return reads
		}
		Expect(at(-time.Minute)).To(BeZero())
		round.Send = func(context.Context, string, notify.Message) error {
			return &notify.Refusal{Code: http.StatusTooManyRequests, RetryAfter: time.Hour}
		}
		Expect(at(0)).To(Equal(1))
		Expect(at(time.Minute)).To(Equal(1))
		round.Send = send
		Expect(at(time.Hour)).To(Equal(2))
		Expect(at(2 * time.Hour)).To(Equal(2))
		Expect(bodies).To(HaveLen(2))
	})
})
