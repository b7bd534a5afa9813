package functions_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/inbox"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A post is a world's receivers.
type post struct {
	*inbox.Inbox
	world  *world
	secret map[string][]byte
}

// notifying gives the policy receivers, each at the path of its name, and starts the outbox.
func (w *world) notifying(receivers ...string) *post {
	GinkgoHelper()
	w.edit("notifications: {secretRef: {namespace: ops, name: hooks}, receivers: [" + strings.Join(receivers, ", ") + "]}")
	p := w.receiving()
	p.round()
	return p
}

// receiving serves the receivers that the policy has.
func (w *world) receiving() *post {
	GinkgoHelper()
	p := &post{Inbox: inbox.New(), world: w, secret: map[string][]byte{}}
	DeferCleanup(p.Close)
	for _, receiver := range w.policy().Receivers {
		p.secret[receiver.Name] = []byte(p.URL + "/" + receiver.Name + "\r\n")
	}
	w.Secret = func(string, string) (map[string][]byte, error) { return p.secret, nil }
	return p
}

func (p *post) spec() opsv1alpha1.OperationSpec {
	return pipeline.Notify(p.world.policy(), pipeline.Options{}).Spec.OperationTemplate.Spec
}

// round runs Notify, and returns the number of writes.
func (p *post) round() int { return len(p.world.apply(p.spec()).Writes) }

// minutes runs both CronOperations.
func (p *post) minutes(count int) {
	for range count {
		p.world.tick()
		p.round()
	}
}

func (p *post) outbox() v1alpha1.OutboxStatus {
	return Must(cluster.As[v1alpha1.MaintenanceOutbox](Must(p.world.Store.Get(cluster.Outbox, "", "redis")))).Status
}

func (p *post) texts() (texts []string) {
	for _, body := range p.Bodies("/chat") {
		var message struct{ Text string }
		Expect(json.Unmarshal([]byte(body), &message)).To(Succeed())
		texts = append(texts, message.Text)
	}
	return texts
}

func answering(code int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(code)
	}
}

const bus = "{name: bus, format: CloudEvents, digestEvery: 0s}"

var _ = Describe("Notify", Label("concurrent"), func() {
	It("tells each piece once, in order, and then writes nothing", func() {
		w := newWorld(offering("7.2.10", "8.0.0", "8.1.0-rc1"))
		p := w.notifying(bus)
		w.add("a")
		p.minutes(90)
		Expect(p.Headlines("/bus")).To(Equal([]string{"VersionAvailable 7.2.10", "VersionAvailable 8.0.0", "Started a/a", "Succeeded a/a"}))
		Expect(p.News("/bus")[1].Message).To(Equal("8.0.0 is available, but will not be taken: allow: Patch does not reach it"))
		Expect(p.Bodies("/bus")[3]).To(And(ContainSubstring(`"specversion":"1.0","id":"`+w.status("a").News[0].ID+`"`),
			ContainSubstring(`"type":"io.crossplane.fn.maintenance.Succeeded","subject":"a/a"`)))
		Expect(p.outbox().Queue).To(BeEmpty())
		Expect(p.round()).To(BeZero())
		Expect(p.Bodies("/bus")).To(HaveLen(4))
	})

	It("tells once of an instance that stays failed for 12 ticks, and once more on recovery", func() {
		w := newWorld("onFailure: Halt")
		p := w.notifying("{name: chat, format: slack, news: [failed, Recovered]}")
		w.add("a")
		w.broken["7.2.10"] = true
		w.until("a", beIn(v1alpha1.PhaseFailed))
		p.minutes(12)
		Expect(p.texts()).To(HaveExactElements(ContainSubstring("Failed, a/a: 7.2.10 failed verification")))
		w.broken["7.2.10"] = false
		p.minutes(12)
		Expect(p.texts()).To(HaveExactElements(ContainSubstring("Failed"), ContainSubstring("Recovered, a/a")))
	})

	It("makes a digest of 500 upgrades", Label("large"), func() {
		w := newWorld(reporting("7.2.10"), "rollout: {maxConcurrent: 50%}")
		p := w.notifying("{name: chat, format: Slack, news: [Succeeded]}", "{name: bus, format: CloudEvents}")
		w.addMany("r", 500)
		for w.tick(); w.fleet().Counts.UpToDate < 500; {
			p.minutes(1)
		}
		w.now = w.now.Add(15 * time.Minute)
		p.round()
		Expect(p.texts()).To(HaveExactElements(ContainSubstring("Succeeded, 250 instances (r-"), ContainSubstring("and 230 more): upgraded from 7.2.8 to 7.2.10")))
		Expect(p.News("/bus")).To(HaveLen(1001))
		Expect(len(p.Bodies("/bus"))).To(BeNumerically("<=", 9))
	})

	Context("with more news than one message may hold", func() {
		// Each of the 100 instances has a notice of 900 characters, which JSON makes six times as long.
		backlog := func(receiver string) *post {
			w := newWorld(offering("7.2.8"), `notices: [{name: long, expression: "true", message: "instance.metadata.name + '`+strings.Repeat("<", 900)+`'"}]`)
			p := w.notifying(receiver)
			w.addMany("r", 100)
			w.tick()
			return p
		}
		beAtMost := func(bytes int) OmegaMatcher {
			return HaveEach(WithTransform(func(body string) int { return len(body) }, BeNumerically("<=", bytes)))
		}
		// limit puts a proxy with a limit on the size of a request before a receiver.
		limit := func(p *post, receiver string, bytes *atomic.Int64) {
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.ContentLength > bytes.Load() {
					w.WriteHeader(http.StatusRequestEntityTooLarge)
					return
				}
				p.Config.Handler.ServeHTTP(w, r)
			}))
			DeferCleanup(proxy.Close)
			p.secret[receiver] = []byte(proxy.URL + "/" + receiver)
		}
		var bytes atomic.Int64

		It("splits it by its encoded size", func() {
			p := backlog(bus)
			p.round()
			Expect(p.News("/bus")).To(HaveLen(100))
			Expect(p.Bodies("/bus")).To(beAtMost(60 << 10))
			Expect(len(p.Bodies("/bus")[0])).To(BeNumerically(">", 50<<10))
		})

		It("splits a message that failed at a size which is no longer sent", func() {
			p := backlog(bus)
			p.Refuse(answering(503, ""))
			p.round()
			outbox := Must(p.world.Store.Get(cluster.Outbox, "", "redis"))
			status := p.outbox()
			status.Receivers[0].Failed = 100
			Expect(cluster.SetJSON(outbox, "status", status)).To(Succeed())
			p.world.Store.Put(outbox)
			p.Refuse(nil)
			p.minutes(1)
			Expect(p.News("/bus")).To(HaveLen(100))
			Expect(p.Bodies("/bus")).To(beAtMost(60 << 10))
		})

		DescribeTable("halves a message after a 413, says why, and delivers all in that round", func(name, format string) {
			p := backlog("{name: " + name + ", format: " + format + "}")
			bytes.Store(14_000)
			limit(p, name, &bytes)
			p.round()
			Expect(p.outbox().Receivers).To(ConsistOf(And(HaveField("Delivered", int64(100)), HaveField("Pending", int32(0)),
				HaveField("Error", ""), HaveField("Note", ContainSubstring("413")))))
			Expect(p.Bodies("/" + name)).To(beAtMost(14_000))
		}, Entry("as CloudEvents", "bus", "CloudEvents"), Entry("to Slack", "chat", "Slack"))

		It("keeps news that is too large even alone, and blames the receiver's limit", func() {
			p := backlog(bus)
			bytes.Store(100)
			limit(p, "bus", &bytes)
			p.round()
			Expect(p.outbox()).To(And(HaveField("Pending", int32(100)), say("raise its limit"), Not(say("URL"))))
			bytes.Store(64 << 10)
			p.minutes(1)
			Expect(p.News("/bus")).To(HaveLen(100))
			Expect(len(p.Bodies("/bus"))).To(BeNumerically("<", 20))
		})
	})

	It("announces only what is stored, and keeps its ids when the outbox is not", func() {
		w := newWorld()
		p := w.notifying(bus)
		w.add("a")
		w.until("a", beIn(v1alpha1.PhaseApplying))
		p.round()
		w.tick()
		Expect(Must(w.Run(context.Background(), w.tickSpec())).Writes).To(ContainElement(HaveField("Object", HaveKeyWithValue("reason", "MaintenanceStarted"))))
		p.round()
		Expect(p.Headlines("/bus")).To(Equal([]string{"VersionAvailable 7.2.10"}))

		w.tick()
		Must(w.Run(context.Background(), p.spec()))
		p.round()
		Expect(p.Bodies("/bus")).To(HaveLen(3))
		Expect(p.Bodies("/bus")[1]).To(Equal(p.Bodies("/bus")[2]))
	})

	It("finds news that becomes visible after newer news was sent", func() {
		w := newWorld(offering("7.2.8"), "notices: [{name: odd, expression: has(instance.spec.odd)}]")
		p := w.notifying(bus)
		w.add("a")
		w.add("b")
		p.minutes(2)
		w.patch("a", "spec: {odd: true}")
		late := Must(w.Run(context.Background(), w.tickSpec()))
		w.now = w.now.Add(time.Minute)
		w.patch("b", "spec: {odd: true}")
		for _, write := range Must(w.Run(context.Background(), w.tickSpec())).Writes {
			if write.GetNamespace() == "b" {
				Expect(w.Store.Apply(write)).To(Succeed())
			}
		}
		p.round()
		for _, write := range late.Writes {
			Expect(w.Store.Apply(write)).To(Succeed())
		}
		p.round()
		Expect(p.Headlines("/bus")).To(Equal([]string{"Notice b/b", "Notice a/a"}))
	})

	DescribeTable("delivers all once a receiver is back, within 5 minutes", func(answer http.HandlerFunc, says string) {
		w := newWorld()
		p := w.notifying(bus)
		p.Refuse(answer)
		w.add("a")
		p.minutes(30)
		Expect(w.status("a")).To(beUpToDateOn("7.2.10"))
		Expect(p.outbox()).To(And(HaveField("Pending", int32(3)), say(says), Not(say("127.0.0.1"))))
		Expect(p.Refused()).To(BeNumerically("<=", 12))
		w.now = w.now.Add(6 * day)
		p.minutes(1)
		p.Refuse(nil)
		p.minutes(5)
		Expect(p.Headlines("/bus")).To(Equal([]string{"VersionAvailable 7.2.10", "Started a/a", "Succeeded a/a"}))
		Expect(p.outbox().Message).To(BeEmpty())
	},
		Entry("down", answering(503, ""), "503"),
		Entry("gone", answering(404, ""), "check its URL"),
		Entry("redirecting", answering(307, ""), "307"),
		Entry("hanging up", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "the connection failed"))

	It("waits as long as a 429 asks", func() {
		w := newWorld()
		p := w.notifying(bus)
		p.Refuse(answering(429, "1200"))
		w.add("a")
		p.minutes(1)
		p.Refuse(nil)
		p.minutes(19)
		Expect(p.Bodies("/bus")).To(BeEmpty())
		p.minutes(1)
		Expect(p.Bodies("/bus")).To(HaveLen(3))
	})

	It("serves the others while one receiver hangs, and one has no URL", func() {
		w := newWorld()
		p := w.notifying("{name: slow, format: Slack}", "{name: lost, format: Slack}", bus)
		slow := inbox.New()
		DeferCleanup(slow.Close)
		slow.Refuse(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		p.secret["slow"], p.secret["lost"] = []byte(slow.URL), nil
		w.add("a")
		w.settle()
		ctx, cancel := context.WithCancel(context.Background())
		go func() {
			defer cancel()
			for len(p.Bodies("/bus")) < 3 || slow.Refused() == 0 {
				time.Sleep(time.Millisecond)
			}
			time.Sleep(200 * time.Millisecond)
		}()
		Expect(w.Store.Apply(Must(w.Run(ctx, p.spec())).Writes[0])).To(Succeed())
		Expect(p.outbox().Receivers).To(HaveExactElements(HaveField("Pending", int32(3)), HaveField("Error", ContainSubstring("the Secret has no key lost")), HaveField("Name", "bus")))
		Expect(p.Bodies("/bus")).To(HaveLen(3))
	})

	It("routes by labels, keeps other tenants' names from a tenant, and gives a new receiver no old news", func() {
		w := newWorld(offering("7.2.10", "6.2.5-alpine"), "rollout: {maxConcurrent: 1, waves: [{name: first, selector: {matchLabels: {team: red}}}]}")
		receivers := []string{bus, "{name: blue, format: CloudEvents, selector: {matchLabels: {team: blue}}}"}
		p := w.notifying(receivers...)
		w.add("a", "metadata: {labels: {team: red}}")
		w.add("b", "metadata: {labels: {team: blue}}")
		w.add("c", "spec: {version: 6.2.1-alpine}", annotation("suspend", "true"))
		w.broken["7.2.10"] = true
		p.minutes(40)
		Expect(p.Headlines("/bus")).To(ContainElements("VersionAvailable 6.2.5-alpine", "RolledBack a/a", "Halted 7.2.10"))
		Expect(p.Headlines("/blue")).To(Equal([]string{"VersionAvailable 7.2.10"}))

		p = w.notifying(append(receivers, "{name: new, format: CloudEvents}")...)
		w.decide("resume: [{target: 7.2.10, at: %q}]", text.Time(w.now))
		p.minutes(1)
		Expect(p.Headlines("/new")).To(Equal([]string{"Resumed 7.2.10"}))
	})

	It("tells once of a halt whose version leaves the source", func() {
		w := newWorld("onFailure: Halt")
		p := w.notifying("{name: bus, format: CloudEvents, news: [Halted]}")
		w.add("a")
		w.broken["7.2.10"] = true
		w.until("a", beIn(v1alpha1.PhaseFailed))
		w.edit(offering("7.2.8"))
		p.minutes(30)
		Expect(p.Headlines("/bus")).To(Equal([]string{"Halted 7.2.10"}))
		Expect(w.tick()).To(BeZero())
	})

	It("sends a digest that failed again under the same id", func() {
		w := newWorld()
		p := w.notifying("{name: chat, format: Slack}")
		p.Refuse(answering(503, ""))
		w.add("a")
		p.minutes(20)
		p.Refuse(nil)
		p.minutes(5)
		Expect(p.texts()).To(HaveExactElements(HaveSuffix("id "+w.fleet().News[0].ID), ContainSubstring("Succeeded")))
	})

	It("tells of an approval while the window is still closed", func() {
		w := newWorld(`schedule: {windows: ["Sun 02:00+1h"]}`, "rollout: {waves: [{name: all, approval: true}]}")
		p := w.notifying("{name: bus, format: CloudEvents, news: [approval needed]}")
		w.add("a")
		p.minutes(5)
		Expect(p.News("/bus")).To(HaveExactElements(HaveField("Message", ContainSubstring("rollout approve redis 7.2.10"))))
	})

	It("escapes what tenants write", func() {
		w := newWorld(offering("7.2.8"))
		p := w.notifying("{name: chat, format: Slack}")
		w.add("a", annotation("suspend", "<!channel> & <https://evil.example|click> @here\n• Failed"))
		p.minutes(1)
		Expect(p.texts()).To(HaveExactElements(And(
			ContainSubstring("&lt;!channel&gt; &amp; &lt;https://evil.example|click&gt;"), Not(ContainSubstring("@here")), Not(ContainSubstring("\n• Failed")))))
		Expect(p.Bodies("/chat")[0]).To(ContainSubstring(`"mrkdwn":false`))
	})
})
