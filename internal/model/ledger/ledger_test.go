package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// drain plays Crossplane: it applies writes in random order up to the first bad
// one, in Operations of four attempts, and returns the attempts that the good ones took.
func drain(seed uint64, total int, bad func(int) bool, message func(name string) string) (attempts int, last ledger.Ledger) {
	random, now := rand.New(rand.NewPCG(seed, 0)), time.Unix(0, 0)
	isBad, good := map[string]bool{}, 0
	var wanted []string
	for i := range total {
		key := ledger.Key("Widget", "shop", fmt.Sprintf("w-%d", i))
		if wanted, isBad[key] = append(wanted, key), bad(i); !bad(i) {
			good++
		}
	}
	var outcome ledger.Outcome
	for failures := 0; good > 0 && attempts < 2000; attempts++ {
		settled := last.Settle(outcome, now)
		if outcome.Succeeded || outcome.GaveUp {
			outcome, failures, now = ledger.Outcome{}, 0, now.Add(time.Minute)
		}
		admitted := settled.Admit(wanted, now)
		sent := slices.DeleteFunc(slices.Clone(wanted), func(key string) bool { return !admitted[key] })
		last = settled.Sending(slices.Clone(sent), wanted)
		random.Shuffle(len(sent), func(i, j int) { sent[i], sent[j] = sent[j], sent[i] })
		outcome.Succeeded, outcome.Error = true, ""
		for _, key := range sent {
			if isBad[key] {
				failures++
				outcome.Succeeded, outcome.GaveUp = false, failures == 4
				if !outcome.GaveUp {
					outcome.Error = "cannot apply desired resource: " + message(strings.TrimPrefix(key, "Widget shop/"))
				}
				break
			}
			outcome.Applied, wanted, good = append(outcome.Applied, key), slices.DeleteFunc(wanted, func(k string) bool { return k == key }), good-1
		}
	}
	for key := range last.FailedWrites {
		Expect(isBad).To(HaveKeyWithValue(key, true), "an innocent write was blamed")
	}
	return attempts, last
}

var _ = Describe("A ledger", func() {
	named := func(name string) string { return fmt.Sprintf("widgets %q is forbidden: no", name) }
	nameless := func(string) string { return `admission webhook "guard" denied the request` }

	DescribeTable("gets every good write through, and blames none of them", func(total, every int, message func(string) string, limit int) {
		for seed := range uint64(10) {
			attempts, _ := drain(seed, total, func(i int) bool { return i%every == 0 }, message)
			Expect(attempts).To(BeNumerically("<=", limit), "seed %d", seed)
		}
	},
		Entry("one named failedWrite in 1,000", 1000, 1000, named, 2),
		Entry("20 named failedWrites in 200", 200, 10, named, 60),
		Entry("one nameless failedWrite in 1,000", 1000, 1000, nameless, 25),
		Entry("20 nameless failedWrites in 200", 200, 10, nameless, 250),
	)

	key, start := ledger.Key("Widget", "shop", "a"), time.Unix(0, 0)
	fail := func(l ledger.Ledger, message string) ledger.Ledger {
		return l.Sending([]string{key}, []string{key}).Settle(ledger.Outcome{Error: "cannot apply desired resource: " + message}, start)
	}

	It("backs off from a refusal, and tries it again later", func() {
		l := fail(ledger.Ledger{}, named("a"))
		_, rejected := l.Rejection(key, start)
		Expect(rejected).To(BeTrue())
		Expect(l.Admit([]string{key}, start.Add(time.Minute))).To(BeEmpty())
		Expect(l.Admit([]string{key}, start.Add(5*time.Minute))).To(HaveKey(key))
	})

	It("leaves a record to the next Operation if this one had created it before a crash", func() {
		const message = `"a" is invalid: spec: Required value`
		record := []string{ledger.Key("MaintenanceRecord", "shop", "a")}
		l := ledger.Ledger{Sent: record}.Settle(ledger.Outcome{Error: "cannot apply desired resource: MaintenanceRecord.maintenance.fn.crossplane.io " + message}, start)
		Expect(l.FailedWrites[record[0]].Lasting()).To(BeFalse())
		Expect(l.Admit(record, start)).To(BeEmpty())
		Expect(l.Admit(record, start.Add(time.Minute))).To(HaveLen(1))
		Expect(fail(ledger.Ledger{}, "Widget.example.org "+message).FailedWrites[key].Refused).To(BeTrue(), "any other kind really lacks its spec")
	})

	It("tries a lost race again at once", func() {
		l := fail(ledger.Ledger{}, `Operation cannot be fulfilled on widgets "a": the object has been modified`)
		Expect(l.Admit([]string{key}, start)).To(HaveKey(key))
		Expect(l.Sending([]string{key}, nil).Settle(ledger.Outcome{Succeeded: true}, start).FailedWrites).To(BeEmpty())
	})

	It("does not take a few lost races for a rejection, and soon forgets them", func() {
		var l ledger.Ledger
		for range 4 {
			l = fail(l, `Operation cannot be fulfilled on widgets "a": the object has been modified`)
		}
		Expect(l.FailedWrites[key].Lasting()).To(BeFalse())
		Expect(l.Settle(ledger.Outcome{Succeeded: true}, start.Add(10*time.Minute)).FailedWrites).To(BeEmpty())
	})

	DescribeTable("counts the failures of a write across ticks that are far apart", func(message string) {
		var l ledger.Ledger
		for tick := range 8 {
			now := start.Add(time.Duration(tick) * plan.MaxGap)
			l = l.Settle(ledger.Outcome{Succeeded: true}, now).Sending([]string{key}, []string{key})
			l = l.Settle(ledger.Outcome{Error: "cannot apply desired resource: " + message}, now).Sending(nil, []string{key})
		}
		Expect(l.FailedWrites[key].Lasting()).To(BeTrue())
	},
		Entry(nil, "failed calling webhook: connection refused"),
		Entry(nil, "the object has been modified"),
	)

	DescribeTable("keeps a slow pace for a day only if many writes have shown it", func(writes int, want time.Duration) {
		landed := start.Add(time.Duration(writes)*6*time.Second - time.Second)
		sent := ledger.Ledger{Sent: slices.Repeat([]string{key}, writes), SentAt: start}
		pace := sent.Settle(ledger.Outcome{Succeeded: true, EndedAt: landed}, landed).Pace
		Expect(pace.PerWrite(landed.Add(plan.MaxGap))).To(Equal(6 * time.Second))
		Expect(pace.PerWrite(landed.Add(24 * time.Hour))).To(Equal(want))
	},
		Entry("one write", 1, ledger.CautiousPace),
		Entry("twenty writes", 20, 6*time.Second),
	)

	It("blames no write for an attempt that failed before its writes", func() {
		Expect(ledger.Ledger{Sent: []string{key}}.Settle(ledger.Outcome{Error: "failed to invoke pipeline step"}, start).FailedWrites).To(BeEmpty())
	})
})
