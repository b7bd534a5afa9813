package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// KeptFor is how long a receiver may be down without missing anything.
	KeptFor     = 7 * 24 * time.Hour
	maxOnRecord = 20
	maxOnFleet  = 100
)

// newsID stands for an Event and the write that it goes with, so that a retry of that write has the same.
func newsID(p *plan.Plan, item *plan.Item, e plan.Event) string {
	return names.Hash(string(item.UID), p.Policy.Name, e.Reason, e.Target, e.Subject, item.Record.ResourceVersion)
}

// recordNews is a record's log with the item's Events added.
func recordNews(p *plan.Plan, item *plan.Item, log []v1alpha1.News) []v1alpha1.News {
	var fresh []v1alpha1.News
	for _, e := range item.Events {
		if e.Kind != "" {
			fresh = append(fresh, v1alpha1.News{ID: newsID(p, item, e), Kind: e.Kind, At: *p.Time(), Message: e.Message, Target: e.Target, Reason: e.Reason, RunID: e.Run})
		}
	}
	return prepend(log, fresh, p.Now, maxOnRecord)
}

// recentQuotes drops the old ones, so that a secret in one does not stay for good.
func recentQuotes(quotes []v1alpha1.Quote, now time.Time) []v1alpha1.Quote {
	return slices.DeleteFunc(slices.Clone(quotes), func(q v1alpha1.Quote) bool { return now.Sub(q.At.Time) > KeptFor })
}

func prepend(log, fresh []v1alpha1.News, now time.Time, limit int) []v1alpha1.News {
	for i := range fresh {
		fresh[i].Message = text.Clip(fresh[i].Message, text.MaxMessage)
	}
	slices.Reverse(fresh)
	log = slices.DeleteFunc(append(fresh, log...), func(n v1alpha1.News) bool { return now.Sub(n.At.Time) > KeptFor })
	return log[:min(len(log), limit)]
}

// isWarning is true of news that an Event shows as a warning.
func isWarning(kind v1alpha1.NewsKind) bool {
	return slices.Contains([]v1alpha1.NewsKind{v1alpha1.NewsFailed, v1alpha1.NewsRolledBack, v1alpha1.NewsEndOfLife, v1alpha1.NewsNotice, v1alpha1.NewsWarning}, kind)
}

// An editor compares what stands now with what the fleet has told of.
type editor struct {
	*assess.Assessor
	fleet *v1alpha1.FleetStatus
	fresh []v1alpha1.News
}

// addFleetNews adds to the fleet's log what is new about versions, approvals, halts and Functions, and returns that. It is for ticks.
func addFleetNews(a *assess.Assessor) []v1alpha1.News {
	e := &editor{Assessor: a, fleet: &a.Plan.Fleet.Status}
	if e.fleet.SourceError != "" || e.fleet.Reason == v1alpha1.ReasonPipelineIncomplete {
		e.halts() // The targets are hidden, which is not the same as being gone.
	} else {
		e.forget()
		e.versions()
		e.halts()
		e.approvals()
	}
	e.outage()
	e.functions()
	if len(e.fresh) > 0 {
		e.fleet.News = prepend(e.fleet.News, e.fresh, a.Plan.Now, maxOnFleet)
	}
	return e.fresh
}

func (e *editor) add(kind v1alpha1.NewsKind, target, key, message string) {
	id := names.Hash(e.Plan.Policy.Name, string(e.Plan.Fleet.UID), e.Plan.Fleet.ResourceVersion, key)
	e.fresh = append(e.fresh, v1alpha1.News{ID: id, Kind: kind, At: *e.Plan.Time(), Target: target, Message: message})
}

// once tells of something unless it still stands from before.
func (e *editor) once(kind v1alpha1.NewsKind, target, message string, detail ...string) {
	key := strings.Join(append([]string{string(kind), target}, detail...), " ")
	if !slices.Contains(e.fleet.Told, key) {
		e.fleet.Told = append(e.fleet.Told, key)
		e.add(kind, target, key, message)
	}
}

func parseKey(key string) (kind v1alpha1.NewsKind, target string) {
	fields := append(strings.SplitN(key, " ", 3), "")
	return v1alpha1.NewsKind(fields[0]), fields[1]
}

// forget drops what was told of targets that no longer exist.
func (e *editor) forget() {
	e.fleet.Told = slices.DeleteFunc(e.fleet.Told, func(key string) bool {
		kind, target := parseKey(key)
		if kind == v1alpha1.NewsOutage {
			return false
		}
		_, isRevision := e.Plan.Revision(target)
		tracked := e.Plan.Fleet.Target(target) != nil
		return !isRevision && !tracked && !slices.ContainsFunc(e.fleet.Versions, func(v v1alpha1.AvailableVersion) bool { return v.Version == target })
	})
}

func (e *editor) versions() {
	if e.Catalog.Versions == nil {
		return
	}
	running := map[string]bool{}
	for _, item := range e.Plan.Items {
		if !item.Facts.Unselected {
			running[item.Version()] = true
		}
	}
	var refused []target.Offer
	for _, current := range slices.Sorted(maps.Keys(running)) {
		within, beyond := e.Catalog.Versions.Newest(current)
		if within != "" {
			e.once(v1alpha1.NewsVersionAvailable, within, within+" is available")
		}
		if beyond.Version != "" {
			refused = append(refused, beyond)
		}
	}
	// These come last, because what one release line cannot reach may be another's patch.
	for _, offer := range refused {
		e.once(v1alpha1.NewsVersionAvailable, offer.Version, fmt.Sprintf("%s is available, but will not be taken: %s", offer.Version, offer.Refused))
	}
}

func (e *editor) halts() {
	e.fleet.Told = slices.DeleteFunc(e.fleet.Told, func(key string) bool {
		kind, target := parseKey(key)
		resumed := kind == v1alpha1.NewsHalted && e.Halts.Why(target) == ""
		if resumed {
			e.add(v1alpha1.NewsResumed, target, key, target+" is no longer halted")
		}
		return resumed
	})
	for _, t := range e.fleet.Targets {
		if t.Halted != "" && (len(t.Failures) > 0 || t.WithdrawnAt != nil || slices.ContainsFunc(e.Plan.Items, func(item *plan.Item) bool {
			return item.Status.Version.Target == t.Target || item.Status.Revision.Target == t.Target ||
				slices.Contains(plan.DueTasks(&item.Status), t.Target)
		})) {
			e.once(v1alpha1.NewsHalted, t.Target, t.Halted)
		}
	}
}

func (e *editor) approvals() {
	for _, wanted := range e.Unapproved() {
		e.once(v1alpha1.NewsApprovalNeeded, wanted.Target, wanted.Message, wanted.Wave)
	}
}

func (e *editor) outage() {
	outage := e.fleet.Outage
	if outage.Lasts() {
		e.once(v1alpha1.NewsOutage, "", health.DescribeOutage(outage, e.Policy))
		return
	}
	e.fleet.Told = slices.DeleteFunc(e.fleet.Told, func(key string) bool {
		kind, _ := parseKey(key)
		switch {
		case kind != v1alpha1.NewsOutage:
			return false
		case outage != nil && outage.TimedOut:
			e.add(v1alpha1.NewsOutageOver, "", key, "the outage has outlasted spec.verify.outage.timeout, so ill health counts again, although those instances have not recovered")
		default:
			e.add(v1alpha1.NewsOutageOver, "", key, "the outage is over, and the rollout goes on")
		}
		return true
	})
}
