package functions_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const weeklyChat = "{name: chat, format: Slack, news: [Summary]}"

func noteThat(part string) OmegaMatcher {
	return HaveField("Notes", ContainElement(ContainSubstring(part)))
}

// summarized has instances whose records are older than the week from 8 March, in which it leaves the clock.
func (w *world) summarized(instances ...string) *post {
	GinkgoHelper()
	p := w.notifying(weeklyBus, weeklyChat, "{name: shop, format: CloudEvents, news: [Summary], selector: {matchLabels: {team: shop}}}")
	for _, name := range instances {
		w.patch(name, "metadata: {labels: {team: "+name+"}}")
	}
	w.settle()
	p.roundAt(8, 9, 0)
	return p
}

// weekEnds sends the Summaries of 15 March. It returns that of the whole fleet, also as Slack's lines.
func (p *post) weekEnds() (*summary.Report, []string) {
	GinkgoHelper()
	p.world.now = time.Date(2027, time.March, 15, 8, 30, 0, 0, time.UTC)
	p.world.settle()
	p.roundAt(15, 9, 0)
	Expect(p.texts()).To(HaveLen(2))
	return p.summaries("/bus")[1].Summary, strings.Split(p.texts()[1], "\n")
}

var _ = Describe("The Summary", Label("concurrent"), func() {
	It("tells what was done, what failed, what is exposed and what comes next", func() {
		const advisories = `advisories: {list: [{id: CVE-1, severity: High, published: "2027-03-09", fixed: [7.2.10, 7.4.1]}],
  fixWithin: {High: 60d}}`
		w := newWorld(offeringWith(advisories, "7.2.8 7.4.0"), tuesdayNight)
		w.add("shop")
		w.add("blog")
		w.add("wiki", "spec: {version: 7.4.0}")
		w.add("mail", annotation("suspend", "true"))
		p := w.summarized()
		w.edit(offeringWith(advisories, "7.2.8 7.2.10 7.4.0 7.4.1"))
		w.broken["7.4.1"] = true
		w.after(37 * time.Hour)
		w.now = w.now.Add(day)
		w.edit(offeringWith(advisories, "7.2.8 7.2.10 7.2.11 7.4.0 7.4.1"), `schedule: {windows: ["Tue 22:00-02:00"], freezes: [
  {name: "fair; day 1. <!here>", from: 2027-03-14, until: 2027-03-17}, {name: audit, from: 2027-03-19, until: 2027-03-19}]}`)
		w.calendar("company", "freezes: [{name: move, from: 2027-03-20, until: 2027-03-20}]")
		report, lines := p.weekEnds()
		Expect(lines[len(lines)-1]).To(MatchRegexp(`^id \w{12}$`))
		Expect(lines[:len(lines)-1]).To(Equal([]string{
			"Weekly summary of redis, for 4 instances",
			"From Mon 2027-03-08 08:00 to Mon 2027-03-15 08:00 (UTC)",
			"Done: 2 instances",
			"• upgrade to 7.2.10: 2 instances (blog/blog, shop/shop)",
			"Failed: 1 instance",
			"• upgrade to 7.4.1, RolledBack: wiki/wiki",
			"Still needs a person: 1 instance",
			"• upgrade to 7.4.1, RolledBack, since Tue 2027-03-09 22:23: wiki/wiki",
			"Exposed: 2 instances",
			"• 7.2.8 has CVE-1 (High), deadline Sat 2027-05-08 00:00: mail/mail",
			"• 7.4.0 has CVE-1 (High), deadline Sat 2027-05-08 00:00: wiki/wiki",
			"Next: 4 instances",
			`• upgrade to 7.2.11, not before Tue 2027-03-23 22:00, because the freeze "fair; day 1. &lt;!here&gt;" ` +
				"lasts until 2027-03-18T00:00:00Z: 2 instances (blog/blog, shop/shop)",
			"• upgrade to 7.2.11, no date, held by Suspended: mail/mail",
			"• upgrade to 7.4.1, no date, held by RolledBack: wiki/wiki",
			"The fleet needs attention: RolloutHalted. To see why, run: kubectl maintenance status redis",
			`From 2027-03-19T00:00:00Z until 2027-03-20T00:00:00Z there is the freeze "audit".`,
			`From 2027-03-20T00:00:00Z until 2027-03-21T00:00:00Z there is the freeze "move" of calendar company.`,
		}))
		Expect(report).To(And(HaveField("Complete", true), HaveField("ExposureKnown", true)))
	})

	It("counts settings and tasks by name, repeats no value, and blames no setting for the halt of a task", func() {
		w := newUpkeepWorld(withSettings(memorySetting), withTasks(vacuumTask))
		failing := w.playTasks()
		w.add("shop", sized)
		w.add("blog", sized)
		p := w.summarized()
		failing["blog"] = true
		w.patch("shop", "spec: {memory: 77Gi}")
		w.after(37 * time.Hour)
		w.now = w.now.Add(day)
		w.patch("shop", "spec: {memory: 78Gi}")
		_, lines := p.weekEnds()
		Expect(lines).To(ContainElements("• change of memory: shop/shop", "• task vacuum, Failed: blog/blog",
			MatchRegexp(`^• task vacuum, TaskFailed, since Tue 2027-03-09 22:\d\d: blog/blog$`),
			"• change of memory, not before Tue 2027-03-16 22:00: shop/shop", "• task vacuum, no date: shop/shop",
			"• held by RolloutHalted: shop/shop",
			HavePrefix("• task vacuum, next turn, not before "), "Exposed: not known, because the policy has no advisories"))
		Expect(p.Bodies("/bus")).NotTo(ContainElement(Or(ContainSubstring("Gi"), ContainSubstring(`"exposed"`))))
	})

	It("counts the runs of a task, and gives the date of the next", func() {
		w := newUpkeepWorld(withTasks(strings.Replace(vacuumTask, "7d", "1d", 1)), `schedule: {windows: ["Tue,Wed 22:00-02:00"]}`)
		w.playTasks()
		w.add("shop")
		p := w.summarized()
		w.after(37 * time.Hour)
		w.after(day)
		_, lines := p.weekEnds()
		Expect(lines).To(ContainElements("• task vacuum, 2 runs: shop/shop", "Failed: nothing",
			MatchRegexp(`^• task vacuum, (next turn, )?not before Tue 2027-03-16 22:00`)))
	})

	DescribeTable("dates the next turn of a task by when it can start", func(meanwhile func(*world), date string) {
		w := newUpkeepWorld(withTasks(vacuumTask))
		w.playTasks()
		w.add("shop")
		p := w.summarized()
		w.after(37 * time.Hour)
		meanwhile(w)
		_, lines := p.weekEnds()
		Expect(lines).To(ContainElement("• task vacuum, next turn, " + date + ": shop/shop"))
	},
		Entry("in its window", func(*world) {}, "not before Tue 2027-03-16 22:00"),
		Entry("after a freeze", func(w *world) { w.calendar("company", "freezes: [{from: 2027-03-16, until: 2027-03-17}]") },
			"not before Tue 2027-03-23 22:00"),
		Entry("in a suspension", func(w *world) { w.patch("shop", annotation("suspend", "true")) }, "no date"))

	It("names a freeze whatever the record's message says, and only for those whom it holds", func() {
		w := newWorld(offering("7.2.8"))
		w.add("shop")
		w.add("mail", annotation("suspend", "true"))
		p := w.summarized()
		w.calendar("eu.example", "freezes: [{name: sale, from: 2027-03-08, until: 2027-03-20}]")
		w.edit(offering("7.2.10"))
		w.now = time.Date(2027, time.March, 15, 8, 30, 0, 0, time.UTC)
		w.settle()
		Expect(w.status("mail").Freeze).To(BeNil())
		record := w.recordObject("shop").DeepCopy()
		cluster.Set(record, "other words", "status", "message")
		w.Store.Put(record)
		p.roundAt(15, 9, 0)
		Expect(p.summaries("/bus")).To(ContainElement(HaveField("Summary.Next.Lines", ContainElement(
			HaveField("Freeze", `the freeze "sale" of calendar eu.example lasts until 2027-03-21T00:00:00Z`)))))
	})

	It("counts a rollback and a restore on request", func() {
		w := newWorld(withStop)
		w.add("shop")
		p := w.summarized()
		w.request("{name: undo, rollback: {target: 7.2.10}}")
		w.settle()
		w.request("{name: back, instances: [shop/shop], restore: {confirm: shop}}")
		w.settle()
		_, lines := p.weekEnds()
		Expect(lines).To(ContainElements("Done: 1 instance", "• rollback to 7.2.8: shop/shop", "• restore: shop/shop"))
	})

	It("keeps telling of an old failure, without the controller's words, and of no other tenant", func() {
		w := newWorld("onFailure: Halt", advising(flaw, ""), "rollout: {maxConcurrent: 1}")
		w.broken["7.2.10"], w.says = true, "cannot log in with hunter2"
		w.add("blog")
		w.settle()
		w.add("shop")
		p := w.summarized("shop")
		report, lines := p.weekEnds()
		Expect(report).To(And(HaveField("Failed.Instances", 0), HaveField("Exposed.Instances", 2), noteThat("RolloutHalted")))
		Expect(lines).To(ContainElement(MatchRegexp(`^• VerificationFailed, since Mon 2027-03-01 .*: blog/blog$`)))
		Expect(append(p.Bodies("/bus"), p.texts()...)).NotTo(ContainElement(ContainSubstring("hunter2")))

		own := p.summaries("/shop")[1]
		Expect(own.Message).To(HavePrefix("1 instance: 0 with a successful run, 0 with a failed run, 0 in need of a person, 1 exposed"))
		Expect(own.Summary.Next.Lines).To(ConsistOf(And(HaveField("Reason", "RolloutHalted"), HaveField("Names", ConsistOf("shop/shop")))))
		Expect(own.Summary.Notes).To(ConsistOf(ContainSubstring("no longer match the selector")))
		Expect(own.ID).NotTo(Equal(p.summaries("/bus")[1].ID))
		Expect(p.Bodies("/shop")).NotTo(ContainElement(ContainSubstring("blog")))
	})

	It("leaves a run of the last hour to the next one", func() {
		w := newWorld(offering("7.2.8"))
		w.add("shop")
		p := w.summarized()
		w.edit(offering("7.2.10"))
		report, _ := p.weekEnds()
		Expect(w.version("shop")).To(Equal("7.2.10"))
		p.roundAt(22, 9, 0)
		Expect(report.Done.Instances).To(BeZero())
		Expect(p.summaries("/bus")[2].Summary.Done.Instances).To(Equal(1))
	})

	It("says where a history is too short, a record too young, or an instance gone", func() {
		w := newUpkeepWorld("schedule: {always: true}", withSettings(memorySetting))
		for _, name := range []string{"busy", "gone", "lost"} {
			w.add(name, sized)
		}
		p := w.summarized()
		w.patch("gone", "spec: {memory: 2Gi}")
		for i := range 11 {
			w.patch("busy", "spec: {memory: "+strings.Repeat("2", i+1)+"Mi}")
			w.after(2 * time.Hour)
		}
		w.Store.Delete(w.instance("gone"))
		for _, name := range []string{"gone", "lost"} {
			w.Store.Delete(Must(w.Store.Get(cluster.Record, name, names.Record("redis", name))))
		}
		report, lines := p.weekEnds()
		Expect(report).To(And(HaveField("Complete", false), noteThat("counted 2 runs that no record has")))
		Expect(lines).To(ContainElements("• change of memory, 10 runs: busy/busy", "Failed: nothing on record",
			MatchRegexp("keeps only a few: busy/busy$"), MatchRegexp("began later: lost/lost$")))
	})

	Context("on exposure", func() {
		It("goes by the version that runs, and takes no unknown for none", func() {
			w := newWorld(offeringWith("running: instance.spec.runs, advisories: {"+flaw+"}", "7.2.10"), "mode: Observe")
			w.add("shop", "spec: {version: 7.2.10, runs: 7.2.8}")
			w.add("blog", "spec: {version: 7.2.10}")
			p := w.summarized("shop")
			report, lines := p.weekEnds()
			Expect(report).To(And(HaveField("ExposureKnown", false), noteThat("Observe")))
			Expect(lines).To(ContainElements("Exposed, as far as is known: 1 instance", "• the exposure: blog/blog",
				"• 7.2.8 has CVE-1 (Critical), deadline Fri 2027-03-05 00:00: shop/shop"))
			Expect(p.summaries("/shop")[1].Summary.ExposureKnown).To(BeTrue())
		})

		It("knows nothing that no tick has judged, and has records store nothing unless it is asked for", func() {
			w := newWorld(advising(flaw, ""))
			w.add("shop")
			w.settle()
			Expect(w.status("shop").JudgedBy).To(BeNil())
			p := w.notifying(weeklyChat)
			p.roundAt(8, 9, 0)
			w.settle()
			Expect(w.status("shop").JudgedBy).To(Equal(&v1alpha1.JudgedBy{Version: "7.2.10"}))
			Expect(w.watch("shop")).To(BeZero())
			p.roundAt(15, 9, 0)
			Expect(p.texts()).To(HaveExactElements(ContainSubstring("Exposed: not known\n"), ContainSubstring("Exposed: nothing\n")))
			w.edit("notifications: null")
			w.settle()
			Expect(w.status("shop").JudgedBy).To(BeNil())
		})

		It("says that a feed cannot be read", func() {
			feed := NewFeed()
			DeferCleanup(feed.Close)
			feed.SetDown(true)
			w := newWorld(advising(`osv: {ecosystem: Bitnami, package: redis, url: "`+feed.URL+`"}`, ""))
			w.add("shop")
			report, lines := w.summarized().weekEnds()
			Expect(report).To(And(HaveField("ExposureKnown", false), noteThat("advisories may not be all")))
			Expect(lines).To(ContainElement("Exposed: not known"))
		})
	})

	It("says so if there is neither a fleet nor a record", func() {
		w := newWorld()
		w.add("shop", "metadata: {labels: {team: shop}}")
		p := w.notifying("{name: bus, format: CloudEvents, summary: Mon, selector: {matchLabels: {team: shop}}}")
		p.roundAt(8, 9, 0)
		Expect(p.summaries("/bus")[0].Summary).To(And(noteThat("stands still"),
			HaveField("Unknown.Lines", ConsistOf(And(HaveField("Reason", "NoRecord"), HaveField("Names", ConsistOf("shop/shop")))))))
	})
})
