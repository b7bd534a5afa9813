package simulation_test

import (
	"context"
	"slices"
	"sort"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A quiet world has the features of a seed, and no faults. A tick comes every minute, every watch runs, and all work takes time.
type quiet struct {
	*world
	// glance tells whether a tick would write. It shares no memory with the function that does.
	glance runner.Runner
	// everyMinute is called after each tick.
	everyMinute func()
}

type delays struct{ backup, job, restore, chore time.Duration }

func (w *world) isYounger(o *cluster.Object, age time.Duration) bool {
	return age > 0 && w.now.Sub(o.GetCreationTimestamp().Time) < age
}

// A span is a daily window, in minutes from midnight.
type span struct{ opens, closes int }

var spans = map[string]span{"06:00-12:30": {6 * 60, 12*60 + 30}, eveningWindow: {15 * 60, 21 * 60}, "02:00-03:00": {2 * 60, 3 * 60}}

func newQuiet(seed uint64) *quiet {
	s := shapeOf(seed)
	s.weeks, s.observed, s.calendared = true, false, false
	q := &quiet{world: emptyWorld(seed, s), everyMinute: func() {}}
	local := functions.New(functions.Options{Now: q.clock, Prometheus: q.answer}).Local(runner.View{Store: q.truth})
	q.glance = runner.Runner{Function: local, Store: q.truth}
	q.dealRules()
	// The oracle of the storms knows neither these schedules nor requests for a version.
	q.calm, q.goesOn = true, true
	r := &q.rules
	r.patient, r.soak, r.backup = true, pick[v1alpha1.Duration](q.world, "30m", "3h", "20h"), r.backup || q.changesLines()
	r.versions, r.schedule = []string{q.release(gitRelease)}, q.dealSchedule()
	minutes := func(choices ...time.Duration) time.Duration { return pick(q.world, choices...) * time.Minute }
	q.takes = delays{backup: minutes(1, 3, 8), job: minutes(1, 2), restore: minutes(2, 8)}
	// A revision, and the second policy's change, restart nothing here, and a forecast is told one time for all changes.
	if !q.revisions && !q.bothTracks && (!q.twoPolicies || q.smallest) {
		q.restart = minutes(2, 4, 9)
	}
	// That time is also the one for a task. The history must have room for all the runs of a forecast.
	q.takes.chore, r.every = q.restart, 72*time.Hour
	r.clientsUnread = r.clientsUnread && q.restart > 0
	if !q.revisions && !q.smallest {
		r.proof = byRunning
	}
	q.populate(4 + 2*q.IntN(2))
	q.minute()
	q.pass(time.Hour)
	return q
}

func (q *quiet) dealSchedule() *v1alpha1.Schedule {
	schedule := &v1alpha1.Schedule{Always: true}
	if q.chance(70) {
		schedule = &v1alpha1.Schedule{Windows: []string{pick(q.world, "06:00-12:30", "06:00-12:30", "02:00-03:00")}}
	}
	if !q.smallest {
		schedule.Notice = pick[v1alpha1.Duration](q.world, "", "2h", "30h")
		schedule.MaxDeferral = pick[v1alpha1.Duration](q.world, "", "", "60h")
	}
	if q.chance(15) {
		schedule.Freezes = []v1alpha1.Freeze{{From: "2027-03-03", Until: "2027-03-03"}}
	}
	return schedule
}

// publish lists a release, has Git ask for it, and mostly approves it.
func (q *quiet) publish(number int) {
	q.rules.versions = append(slices.Clone(q.rules.versions), q.release(number))
	q.storePolicy()
	for _, name := range q.instances {
		q.askFor(name)
	}
	if q.approved && q.chance(80) {
		q.decide(func(spec *v1alpha1.FleetSpec) {
			spec.Approve = append(slices.Clone(spec.Approve), v1alpha1.Approval{Target: q.release(number)})
			if q.bothTracks {
				spec.Approve = append(spec.Approve, v1alpha1.Approval{Target: q.newestRevision()})
			}
		})
	}
}

// dealTenants gives some a window, a suspension, a request, an illness or a full disk. Some edit their settings.
func (q *quiet) dealTenants(release string) {
	soon := func() string { return text.Time(q.now.Add(time.Duration(1+q.IntN(48)) * time.Hour)) }
	for _, name := range q.instances {
		o, wishes := q.instance(name), labels.Set{}
		switch q.IntN(16) {
		case 0, 1, 2:
			wishes[v1alpha1.AnnotationWindow] = eveningWindow
		case 3:
			wishes[v1alpha1.AnnotationSuspend] = pick(q.world, soon(), soon(), "true")
		case 4, 5:
			if !q.revisions && !q.noRelease {
				wishes[v1alpha1.AnnotationTargetVersion], wishes[v1alpha1.AnnotationTargetTime] = release, pick(q.world, soon(), "next-window")
			}
		case 6:
			if q.prechecked {
				o.SetLabels(labels.Merge(o.GetLabels(), labels.Set{labelDisk: "full"}))
			} else {
				q.sick[name] = q.chance(30)
			}
		}
		o.SetAnnotations(labels.Merge(o.GetAnnotations(), wishes))
		q.log("%s has %v and %v, and is ill: %t", name, wishes, o.GetLabels(), q.sick[name])
		q.put(o)
		if q.settings && q.chance(60) {
			q.editSettings(name, false)
		}
	}
}

// react lets the controllers and the watches answer one another.
func (q *quiet) react() {
	for q.controllers(); len(q.events) > 0; q.controllers() {
		events := q.events
		q.events = nil
		for _, o := range events {
			spec := q.watchSpec
			if o.GetLabels()[v1alpha1.LabelPolicy] != addon {
				q.start("watch", runner.Watching(spec, cluster.TypeOf(o), o.GetNamespace(), o.GetName()))
			}
			if q.twoPolicies && (cluster.TypeOf(o) == redis || o.GetLabels()[v1alpha1.LabelPolicy] == addon) {
				q.start(addonWatch, runner.Watching(q.addonWatchSpec, cluster.TypeOf(o), o.GetNamespace(), o.GetName()))
			}
		}
	}
}

// minute plays one, and tells whether anything is going on.
func (q *quiet) minute() (busy bool) {
	q.controllers()
	writes := 0
	// A forecast says that it assumes this order.
	if q.twoPolicies {
		writes += q.tickAddon().output.Writes
		q.react()
	}
	writes += q.tick().output.Writes
	q.react()
	q.everyMinute()
	q.pass(time.Minute)
	fleet := q.fleet().Status
	return writes+len(fleet.Slots)+len(fleet.Rehearsals) > 0 || q.addonHasSlots()
}

// playUntil leaves out only the minutes in which a tick would write nothing, which it finds by trying.
func (q *quiet) playUntil(until time.Time) {
	for q.now.Before(until) {
		if q.minute() {
			continue
		}
		for q.now.Before(until) {
			minutes := int(min(until.Sub(q.now), q.untilOpening()) / time.Minute)
			if !q.wouldWrite(time.Duration(minutes) * time.Minute) {
				q.pass(time.Duration(minutes) * time.Minute)
				continue
			}
			q.pass(time.Duration(sort.Search(minutes, func(i int) bool { return q.wouldWrite(time.Duration(i) * time.Minute) })) * time.Minute)
			break
		}
	}
}

// untilOpening is the time until the next window opens. Whatever else comes due between two of those still shows at the second.
func (q *quiet) untilOpening() time.Duration {
	const day = 24 * 60
	soonest := day
	for _, s := range spans {
		soonest = min(soonest, day-(q.now.Hour()*60+q.now.Minute()+day-s.opens)%day)
	}
	return time.Duration(soonest) * time.Minute
}

func (q *quiet) wouldWrite(in time.Duration) bool {
	defer func(now time.Time) { q.now = now }(q.now)
	q.now = q.now.Add(in)
	writes := must(q.glance.Run(context.Background(), q.tickSpec)).Output.Writes
	if q.twoPolicies {
		writes += must(q.glance.Run(context.Background(), q.addonSpec)).Output.Writes
	}
	return writes > 0
}
