package functions_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const weeklyBus = "{name: bus, format: CloudEvents, news: [Summary]}"

func (p *post) summaries(path string) []notify.Entry {
	return slices.DeleteFunc(p.News(path), func(e notify.Entry) bool { return e.Kind != v1alpha1.NewsSummary })
}

// summaryTimes also expects each period to begin where the one before has ended.
func (p *post) summaryTimes(path string) (times []string) {
	GinkgoHelper()
	all := p.summaries(path)
	for i, entry := range all {
		if times = append(times, text.Time(entry.At.Time)); i > 0 {
			Expect(entry.Summary.From).To(Equal(all[i-1].Summary.Until))
		}
	}
	return times
}

// roundAt runs Notify at a time in March 2027, in UTC.
func (p *post) roundAt(date, hour, minute int) int {
	p.world.now = time.Date(2027, time.March, date, hour, minute, 0, 0, time.UTC)
	return p.round()
}

func (p *post) roundsFor(d time.Duration) {
	for end := p.world.now.Add(d); p.world.now.Before(end); p.round() {
		p.world.now = p.world.now.Add(6 * time.Hour)
	}
}

func (p *post) setReceiver(receiver string) {
	p.world.edit("notifications: {secretRef: {namespace: ops, name: hooks}, receivers: [" + receiver + "]}")
}

var _ = Describe("The delivery of the Summary", Label("concurrent"), func() {
	var w *world
	BeforeEach(func() {
		w = newWorld()
		w.add("a")
		w.settle()
	})

	It("goes once a week, in the policy's zone, to those who ask by a day or by the kind", func() {
		w.edit("schedule: {always: true, timeZone: Europe/Zurich}")
		p := w.notifying(bus, "{name: kind, format: CloudEvents, news: [summary]}",
			"{name: day, format: CloudEvents, news: [Failed], summary: Sundays at 4pm}")
		p.roundsFor(29 * day)
		Expect(p.summaries("/bus")).To(BeEmpty())
		Expect(p.summaryTimes("/kind")).To(HaveExactElements(
			"2027-03-08T08:00:00Z", "2027-03-15T08:00:00Z", "2027-03-22T08:00:00Z", "2027-03-29T07:00:00Z"))
		Expect(p.summaryTimes("/day")).To(HaveExactElements(
			"2027-03-07T15:00:00Z", "2027-03-14T15:00:00Z", "2027-03-21T15:00:00Z", "2027-03-28T14:00:00Z"))
		Expect(p.Bodies("/kind")).To(And(HaveLen(4), HaveEach(ContainSubstring(`"type":"io.crossplane.fn.maintenance.Summary"`))))
	})

	It("is on the minute, and writes nothing in between", func() {
		p := w.notifying(weeklyBus)
		p.roundAt(2, 0, 0)
		Expect(p.roundAt(8, 8, 59)).To(BeZero())
		Expect(p.Bodies("/bus")).To(BeEmpty())
		p.roundAt(8, 9, 0)
		p.roundAt(8, 9, 1)
		Expect(p.roundAt(15, 8, 59)).To(BeZero())
		Expect(p.Bodies("/bus")).To(HaveLen(1))
	})

	It("keeps its id when the outbox is not written, or is lost", func() {
		p := w.notifying(weeklyBus)
		w.now = time.Date(2027, time.March, 8, 9, 0, 0, 0, time.UTC)
		Must(w.Run(context.Background(), p.spec()))
		p.roundAt(8, 9, 1)
		w.Store.Delete(Must(w.Store.Get(cluster.Outbox, "", "redis")))
		p.minutes(5)
		Expect(p.summaries("/bus")).To(And(HaveLen(3), HaveEach(HaveField("ID", p.summaries("/bus")[0].ID))))
	})

	It("repeats none when the outbox is lost in midweek, and says that it knows of no earlier one", func() {
		p := w.notifying(weeklyBus)
		p.roundsFor(16 * day)
		w.Store.Delete(Must(w.Store.Get(cluster.Outbox, "", "redis")))
		p.roundsFor(7 * day)
		Expect(p.summaryTimes("/bus")).To(HaveExactElements("2027-03-08T09:00:00Z", "2027-03-15T09:00:00Z", "2027-03-22T09:00:00Z"))
		first := noteThat("No earlier Summary")
		Expect(p.summaries("/bus")).To(HaveExactElements(
			HaveField("Summary", first), HaveField("Summary", Not(first)), HaveField("Summary", first)))
	})

	DescribeTable("is one for all the weeks that were missed", func(fail func(*post)) {
		p := w.notifying(weeklyBus)
		p.roundsFor(8 * day)
		fail(p)
		p.roundsFor(7 * day)
		Expect(p.summaryTimes("/bus")).To(HaveExactElements("2027-03-08T09:00:00Z", "2027-03-22T09:00:00Z", "2027-03-29T09:00:00Z"))
		Expect(p.summaries("/bus")[1].Summary).To(noteThat("longer than a week"))
		Expect(p.outbox()).To(And(HaveField("Pending", int32(0)), HaveField("Message", "")))
	},
		Entry("by the function", func(*post) { w.now = w.now.Add(14 * day) }),
		Entry("by the receiver", func(p *post) {
			p.Refuse(answering(503, ""))
			p.roundsFor(14 * day)
			Expect(p.outbox()).To(And(HaveField("Pending", int32(1)), say("503")))
			p.Refuse(nil)
		}))

	DescribeTable("follows a new day without a flood or a hole", func(newDay, next string) {
		p := w.notifying(weeklyBus)
		p.roundAt(8, 9, 0)
		p.setReceiver("{name: bus, format: CloudEvents, news: [Summary], summary: " + newDay + "}")
		p.roundsFor(9 * day)
		Expect(p.summaryTimes("/bus")).To(HaveExactElements("2027-03-08T09:00:00Z", next))
	},
		Entry(nil, "Mon 10:00", "2027-03-15T10:00:00Z"),
		Entry(nil, "Tue", "2027-03-16T09:00:00Z"),
		Entry(nil, "Fri", "2027-03-12T09:00:00Z"))

	It("comes again after a clock that was years ahead", func() {
		p := w.notifying(weeklyBus)
		w.now = w.now.AddDate(3, 0, 0)
		p.round()
		p.roundAt(2, 0, 0)
		p.roundAt(8, 9, 0)
		Expect(p.summaries("/bus")).To(HaveExactElements(Not(BeZero()), HaveField("At.Time", BeTemporally("==", w.now))))
	})

	It("holds up no other news if it is refused, and leaves its period to the next", func() {
		p := w.notifying("{name: chat, format: Slack, summary: Mon, digestEvery: 0s}")
		picky := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.ContentLength > 300 {
				rw.WriteHeader(http.StatusBadRequest)
				return
			}
			p.Config.Handler.ServeHTTP(rw, r)
		}))
		DeferCleanup(picky.Close)
		p.round()
		p.secret["chat"] = []byte(picky.URL + "/chat")
		p.roundAt(8, 9, 0)
		w.add("b")
		p.minutes(10)
		Expect(p.texts()).To(And(ContainElement(ContainSubstring("Succeeded, b/b")), Not(ContainElement(HavePrefix("Weekly")))))
		Expect(p.outbox().Receivers[0]).To(And(HaveField("Pending", int32(0)), HaveField("LastRefusal", ContainSubstring("Summary"))))
		p.secret["chat"] = []byte(p.URL + "/chat")
		p.roundAt(15, 9, 0)
		Expect(p.texts()).To(ContainElement(ContainSubstring("From Mon 2027-03-01 08:00 to Mon 2027-03-15 08:00")))
	})

	It("has a message to itself among other news", func() {
		p := w.notifying("{name: chat, format: Slack, news: [Succeeded], summary: Mon}")
		p.round()
		p.Refuse(answering(503, ""))
		for i, name := range []string{"b", "c"} {
			w.add(name)
			w.settle()
			p.roundAt(8, 9+i, 0)
		}
		p.Refuse(nil)
		p.roundAt(8, 11, 0)
		Expect(p.texts()).To(HaveExactElements(ContainSubstring("Succeeded, a/a"), ContainSubstring("Succeeded, b/b"),
			HavePrefix("Weekly summary"), ContainSubstring("Succeeded, c/c")))
	})
})
