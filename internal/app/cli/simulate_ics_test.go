package cli_test

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-ical"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/agenda"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

type calendarEvent struct{ UID, Summary, Description, Start string }

// readCalendar uses another library than the one that writes the file. Its encoder checks the properties that RFC 5545 requires.
func readCalendar(file string) (events []calendarEvent) {
	GinkgoHelper()
	for line := range strings.SplitSeq(file, "\r\n") {
		Expect(len(line) <= 75 && utf8.ValidString(line) && !strings.ContainsAny(line, "\r\n\x00\x1b")).To(BeTrue(), line)
	}
	calendar := Must(ical.NewDecoder(strings.NewReader(file)).Decode())
	Expect(ical.NewEncoder(&strings.Builder{}).Encode(calendar)).To(Succeed())
	for _, e := range calendar.Events() {
		start := Must(e.DateTimeStart(nil))
		Expect(e.Status()).To(Equal(ical.EventTentative))
		Expect(e.DateTimeEnd(nil)).To(BeTemporally(">", start))
		events = append(events, calendarEvent{Must(e.Props.Text(ical.PropUID)), Must(e.Props.Text(ical.PropSummary)),
			Must(e.Props.Text(ical.PropDescription)), text.Time(start)})
	}
	return events
}

func calendarOf(files string, args ...string) string {
	GinkgoHelper()
	var out strings.Builder
	cmd := cli.New()
	cmd.SetArgs(append([]string{"simulate", "-o", "ics", "-f", "-", "--now=2027-01-04T12:00:00Z"}, args...))
	cmd.SetIn(strings.NewReader(files))
	cmd.SetOut(&out)
	cmd.SetErr(GinkgoWriter)
	Expect(cmd.Execute()).To(Succeed())
	return out.String()
}

func uidsOf(events []calendarEvent) (uids []string) {
	for _, e := range events {
		Expect(uids).NotTo(ContainElement(e.UID))
		uids = append(uids, e.UID)
	}
	return uids
}

var _ = Describe("simulate -o ics", func() {
	const upkeep = upkeepPolicy + upkeepInstances

	It("has each run, and keeps its id when its date or its target moves", func() {
		file := calendarOf(policyFile + instances(3))
		Expect(calendarOf(policyFile+instances(3), "--now=2027-01-04T12:07:00Z")).To(Equal(file))
		events := readCalendar(file)
		Expect(events).To(And(HaveLen(3), HaveEach(HaveField("Summary", MatchRegexp(`^shop/db-\d: 16\.9 → 16\.10$`)))))
		Expect(events[0].Start).To(Equal("2027-01-05T22:01:00Z"))

		moved := readCalendar(calendarOf(strings.NewReplacer("Tue", "Thu", "16.10", "16.11").Replace(policyFile) + instances(3)))
		Expect(moved[0].Start).To(Equal("2027-01-07T22:01:00Z"))
		Expect(uidsOf(moved)).To(ConsistOf(uidsOf(events)))
		renamed := readCalendar(calendarOf(strings.Replace(policyFile, "name: postgres", "name: other", 1) + instances(3)))
		Expect(uidsOf(append(renamed, events...))).To(HaveLen(6))
	})

	It("gives each turn of a task an id, which it keeps once the turn before it is over", func() {
		turns := func(files string, args ...string) (all []calendarEvent) {
			for _, e := range readCalendar(calendarOf(files, args...)) {
				if e.Summary == "shop/stock: task vacuum" {
					all = append(all, e)
				}
			}
			return all
		}
		before := turns(upkeep, "--for=20d")
		Expect(uidsOf(before)).To(HaveLen(3))
		after := turns(upkeep+`---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord,
 metadata: {namespace: shop, name: postgres.stock, labels: {maintenance.fn.crossplane.io/policy: postgres}},
 spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: stock}},
 status: {phase: UpToDate, tasks: [{name: vacuum, turns: 1, every: 7d, nextTurn: "2027-01-12T22:00:00Z"}]}}
`, "--now=2027-01-07", "--for=17d")
		Expect(uidsOf(after)).To(Equal(uidsOf(before[1:])))
	})

	It("has nothing of another tenant with -n, and the dates of the whole fleet", func() {
		files := policyFile + instances(2) + strings.NewReplacer("shop", "bank", "db-", "vault-").Replace(instances(3))
		whole := readCalendar(calendarOf(files))
		shop, bank := calendarOf(files, "-n", "shop"), calendarOf(files, "-n", "bank")
		Expect(append(readCalendar(shop), readCalendar(bank)...)).To(And(HaveLen(5), ConsistOf(whole)))
		Expect(fmt.Sprint(readCalendar(shop))).NotTo(Or(ContainSubstring("bank"), ContainSubstring("vault")))
		Expect(readCalendar(calendarOf(files, "-n", "nobody"))).To(BeEmpty())
	})

	It("has no event of a policy that only observes", func() {
		Expect(readCalendar(calendarOf(strings.Replace(policyFile, "spec:\n", "spec:\n  mode: Observe\n", 1) + instances(1)))).To(BeEmpty())
	})

	It("keeps a tenant's value as text", func() {
		value := `2Gi,a;b\r\nEND:VEVENT\r\nBEGIN:VEVENT`
		Expect(readCalendar(calendarOf(strings.Replace(upkeep, "memory: 2Gi", `memory: "`+value+`"`, 1), "--for=3d"))).To(And(HaveLen(3),
			ContainElement(HaveField("Summary", ContainSubstring("2Gi,a;b")))))
	})

	Describe("from a record", func() {
		at := func(day int) *metav1.Time {
			return &metav1.Time{Time: time.Date(2027, time.January, day, 22, 0, 0, 0, time.UTC)}
		}
		export := func(record *v1alpha1.MaintenanceRecord) []calendarEvent {
			var out strings.Builder
			Expect(agenda.WriteICS(&out, agenda.FromRecord(record, at(20).Time))).To(Succeed())
			return readCalendar(out.String())
		}

		It("has the ids that the forecast gives", func() {
			records := output(upkeep, "plan", "--now=2027-01-04T12:00:00Z", "-o", "yaml")
			var events []calendarEvent
			for _, o := range objects(records)[1:] {
				events = append(events, export(Must(cluster.As[v1alpha1.MaintenanceRecord](o)))...)
			}
			Expect(events).To(And(HaveLen(3), HaveEach(HaveField("Start", "2027-01-05T22:00:00Z"))))
			Expect(uidsOf(events)).To(ConsistOf(uidsOf(readCalendar(calendarOf(upkeep+"---\n"+records, "--for=3d")))))
		})

		It("has no event while its policy only observes", func() {
			eventsOf := func(records string) (events []calendarEvent) {
				for _, o := range objects(records)[1:] {
					events = append(events, export(Must(cluster.As[v1alpha1.MaintenanceRecord](o)))...)
				}
				return events
			}
			enforced := policyFile + instances(1)
			observing := strings.Replace(enforced, "spec:\n", "spec:\n  mode: Observe\n", 1)
			records := output(observing, "plan", "--now=2027-01-04T12:00:00Z", "-o", "yaml")
			Expect(records).To(ContainSubstring("notBefore:"))
			Expect(eventsOf(records)).To(BeEmpty())
			Expect(eventsOf(output(enforced+"---\n"+records, "plan", "--now=2027-01-04T12:01:00Z", "-o", "yaml"))).To(HaveLen(1))
		})

		It("keeps names and reasons as text, and leaves out what lies past its end", func() {
			long := strings.Repeat("Größe🙂", 60)
			record := &v1alpha1.MaintenanceRecord{
				Spec: v1alpha1.RecordSpec{Policy: "redis", Instance: v1alpha1.InstanceRef{Name: "a,b;c\r\nd"}},
				Status: v1alpha1.RecordStatus{NotBefore: at(5), Version: v1alpha1.Movement{Current: "1", Target: "2"},
					Message: "sale, big; C:\\new\rEND:VEVENT\r\nURL:x\n\x1b\x00" + long, Tasks: []v1alpha1.TaskStatus{{Name: "late", NextTurn: at(21)}}}}
			Expect(export(record)).To(ConsistOf(And(HaveField("Summary", "a,b;c  d: 1 → 2"),
				HaveField("Description", HaveSuffix("sale, big; C:\\new\nEND:VEVENT\nURL:x\n  "+long)))))
		})
	})
})
