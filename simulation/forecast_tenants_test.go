package simulation_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// toldWithin is how soon after a missed date the tenant must hear of it. Ticks may be idle for 10 minutes.
const toldWithin = 12 * time.Minute

// dates counts what became of those that tenants were given.
type dates struct {
	// kept announcements had their run in time, and withdrawn ones were followed by other news.
	kept, withdrawn int
	// bounds are the records that had a notBefore when the forecast was made. That of inWindow was in the forecast's window.
	bounds, inWindow int
}

func (d *dates) add(other dates) {
	*d = dates{d.kept + other.kept, d.withdrawn + other.withdrawn, d.bounds + other.bounds, d.inWindow + other.inWindow}
}

func (d dates) String() string {
	return fmt.Sprintf("%d announced dates were kept, and %d withdrawn in time; %d of %d notBefore were in the window of the forecast",
		d.kept, d.withdrawn, d.inWindow, d.bounds)
}

// tenants read only their own record and its news.
type tenants struct {
	*quiet
	dates
	forecast *forecast.Forecast
	seen     map[string]bool
	// expected has, by instance and target, the date that stands. notBefore is the latest that the record has shown since its last run.
	expected  map[string]map[string]time.Time
	notBefore map[string]time.Time
	// upkeepFrom has, by instance and then by task, the notBefore that the record last showed. The settings have an empty name.
	upkeepFrom map[[2]string]time.Time
}

// newTenants leaves out the news from before the tenants had their say.
func newTenants(q *quiet) *tenants {
	t := &tenants{quiet: q, seen: map[string]bool{}, expected: map[string]map[string]time.Time{}, notBefore: map[string]time.Time{},
		upkeepFrom: map[[2]string]time.Time{}}
	for _, name := range q.instances {
		t.expected[name] = map[string]time.Time{}
		for _, news := range q.record(name).Status.News {
			t.seen[news.ID] = true
		}
	}
	return t
}

var announcedFor = regexp.MustCompile(`starts at (\S+Z)`)

func (t *tenants) read() {
	for _, name := range t.instances {
		s := t.record(name).Status
		for _, news := range slices.Backward(s.News) {
			if !t.seen[news.ID] {
				t.seen[news.ID] = true
				t.hear(name, news)
			}
		}
		if run := s.Run; run != nil && !t.seen[run.ID] {
			t.seen[run.ID] = true
			t.noteStart(name, run)
		}
		t.readUpkeep(name, s)
		if s.NotBefore != nil && s.NotBefore.After(t.notBefore[name]) {
			t.notBefore[name] = s.NotBefore.Time
			t.log("%s is not upgraded before %s: %s", name, text.Time(s.NotBefore.Time), s.Message)
		}
		if t.forecast != nil && t.now.Equal(t.forecast.From) && s.NotBefore != nil {
			t.compareBound(name, s)
		}
		for target, at := range t.expected[name] {
			_, closes := t.windowAt(name, at)
			closes = plan.Latest(closes, at.Add(withoutWindow))
			mustHold(s.Run != nil || t.now.Before(closes.Add(toldWithin)), "%s was told %s for %s, and nothing since", name, text.Time(at), target)
		}
	}
}

func (t *tenants) readUpkeep(name string, s v1alpha1.RecordStatus) {
	for _, pending := range s.Pending {
		t.upkeepFrom[[2]string{name, ""}] = plan.TimeOf(pending.NotBefore)
	}
	for _, task := range s.Tasks {
		t.upkeepFrom[[2]string{name, task.Name}] = plan.TimeOf(task.NotBefore)
	}
}

func isRevision(described string) bool { return strings.HasPrefix(described, "revision ") }

func (t *tenants) hear(name string, news v1alpha1.News) {
	if news.Kind != v1alpha1.NewsUpcoming && news.Reason != "MaintenanceRequestLapsed" || t.hasUpkeep() && news.Target == "" {
		return
	}
	t.log("%s hears: %s", name, news.Message)
	for target := range t.expected[name] {
		// News of a later release takes the place of that of an earlier one.
		if isRevision(target) == isRevision(news.Target) {
			t.withdrawn++
			delete(t.expected[name], target)
		}
	}
	if found := announcedFor.FindStringSubmatch(news.Message); found != nil {
		t.expected[name][news.Target] = must(time.Parse(time.RFC3339, found[1]))
	}
}

func (t *tenants) noteStart(name string, run *v1alpha1.Run) {
	t.log("%s starts for %s", name, plan.Describe(run.To))
	if from := t.upkeepFrom[[2]string{name, run.To.Task}]; isUpkeep(run.Kind) {
		mustHold(!run.StartedAt.Time.Before(from), "the %s of %s starts before %s, which its record has shown", run.Kind, name, text.Time(from))
		return
	}
	mustHold(!run.StartedAt.Time.Before(t.notBefore[name]), "%s starts before %s, which its record has shown", name, text.Time(t.notBefore[name]))
	delete(t.notBefore, name)
	// An upgrade to a later release, which was announced too, brings what an earlier one would have.
	to := plan.Describe(run.To)
	for target, at := range t.expected[name] {
		if isRevision(target) == isRevision(to) && numberOf(target) <= numberOf(to) {
			mustHold(target != to || !run.StartedAt.Time.Before(at), "%s starts before %s, which it was told", name, text.Time(at))
			t.kept++
			delete(t.expected[name], target)
		}
	}
}

func (t *tenants) compareBound(name string, s v1alpha1.RecordStatus) {
	at := slices.IndexFunc(t.forecast.Runs, func(run forecast.Run) bool {
		return run.Instance == names.Key(name, name) && !plan.IsUpkeep(run.To)
	})
	if at < 0 {
		return
	}
	t.bounds++
	if opens, _ := t.windowAt(name, t.forecast.Runs[at].Start); !plan.Latest(s.NotBefore.Time, t.now).Before(opens) {
		t.inWindow++
	} else {
		t.log("%s has notBefore %s, and the forecast %s: %s", name, text.Time(s.NotBefore.Time), text.Time(t.forecast.Runs[at].Start), s.Message)
	}
}
