package simulation_test

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// In the weeks, Crossplane is reliable and every release is good. Releases keep coming, and some tenants never stop making trouble.

const (
	// Ticks come every busyStep while they write, and ever more seldom while they do not.
	busyStep, longestStep = 2 * time.Minute, 2 * time.Hour
	// personDelay is how long a fleet has had a reason when somebody looks.
	personDelay = time.Hour
	// typoLasts is how long the policy stays invalid.
	typoLasts = 2 * time.Hour
	// fixesAwaited is how many releases each instance must have got before the weeks may end.
	fixesAwaited = 2
	// Those who sleep at night do so between these hours.
	bedtime, wakeTime = 20, 5
)

// A troublemaker has its vice from the start, from some point in its first run, or each night.
type troublemaker struct {
	vice
	inItsRun, nightly, begun, cured bool
}

// An appointment is something that people do at a time.
type appointment struct {
	at time.Time
	do func()
}

type weeks struct {
	*world
	troublemakers map[string]*troublemaker
	appointments  []appointment
	// edits counts the changes of the policy that may cost the rollout a round.
	edits int
	// reasonSince is zero while the fleet has no reason. A break does not count while it tries a run again.
	reasonSince time.Time
	progress
}

func newWeeks(seed uint64) *weeks {
	w := &weeks{world: emptyWorld(seed, shapeOf(seed)), troublemakers: map[string]*troublemaker{}, progress: newProgress()}
	w.dealRules()
	w.calm, w.rules.patient, w.rules.soak = true, true, "3h"
	w.rules.mornings, w.rules.backup = w.chance(30), w.rules.backup || w.changesLines()
	if w.approved && !w.revisions && w.chance(50) {
		w.rules.majorWaits, w.rules.backup = true, true
	}
	switch {
	case w.smallest:
		w.restart = busyStep + time.Minute // Only a restart that a tick sees shows that a change has arrived.
	case !w.revisions:
		w.restart, w.rules.proof = time.Minute, byRunning
	}
	count, size := pick(w.world, 1, 1, 1, 2, 3), 4
	if count == 3 {
		size = 5
	}
	w.populate(size)
	w.dealTroublemakers(count)
	for _, name := range w.instances {
		if o := w.instance(name); w.rules.mornings && isPrimary(name) {
			o.SetAnnotations(map[string]string{v1alpha1.AnnotationWindow: eveningWindow})
			w.put(o)
		}
	}
	w.pass(time.Hour)
	if w.calendared {
		w.foundCompany()
	}
	w.published[firstRelease] = w.now
	w.planEdits()
	if w.settings {
		w.planSettings()
	}
	w.planRelease(pick(w.world, 14*time.Hour, 24*time.Hour))
	return w
}

// dealTroublemakers gives a crowd one vice, so that it could use up a budget or look like an outage.
func (w *weeks) dealTroublemakers(count int) {
	var t troublemaker
	for i, at := range w.Perm(len(w.instances))[:count] {
		if i == 0 || count < 3 {
			t = troublemaker{vice: pick(w.world, append(w.possibleVices(), staysAway, staysIll, refusesUs)...), inItsRun: w.chance(35)}
			t.nightly = !t.inItsRun && (t.vice == sleeps || t.vice == hibernates) && w.chance(50)
		}
		w.troublemakers[w.instances[at]] = new(t)
		w.log("%s will make trouble: %+v", w.instances[at], t)
	}
}

func (w *weeks) plan(in time.Duration, do func()) {
	w.appointments = append(w.appointments, appointment{at: w.now.Add(in), do: do})
	slices.SortStableFunc(w.appointments, func(a, b appointment) int { return a.at.Compare(b.at) })
}

func (w *weeks) planRelease(every time.Duration) {
	w.plan(every, func() {
		number := firstRelease + len(w.rules.versions)
		w.rules.versions, w.published[number] = append(slices.Clone(w.rules.versions), w.release(number)), w.now
		w.log("%s is released", w.rules.newest())
		w.storePolicy()
		for _, s := range w.siblings {
			w.releaseFor(s)
		}
		w.planRelease(every)
	})
}

// planSettings has some tenant edit every few hours.
func (w *weeks) planSettings() {
	w.plan(time.Duration(1+w.IntN(16*60))*time.Minute, func() {
		w.editSettings(pick(w.world, w.instances...), false)
		w.planSettings()
	})
}

// planEdits prefers the first hour, when runs are under way.
func (w *weeks) planEdits() {
	sometime := func() time.Duration { return time.Duration(1+w.IntN(pick(w.world, 60, 24*60))) * time.Minute }
	if !w.smallest && w.chance(30) {
		w.plan(sometime(), func() {
			w.rules.budget = 3 - w.rules.budget
			w.storePolicy()
		})
	}
	if w.calendared {
		w.planCalendarEdit(sometime())
	}
	switch w.IntN(5) {
	case 0:
		w.edits++
		w.plan(sometime(), func() {
			w.mistypeOrMend()
			w.plan(typoLasts, w.mistypeOrMend)
		})
	case 1:
		w.edits++
		w.plan(sometime(), w.rename)
	}
}

func (w *weeks) makeTrouble() {
	night := w.now.Hour() >= bedtime || w.now.Hour() < wakeTime
	for _, name := range w.instances {
		switch t := w.troublemakers[name]; {
		case t == nil, t.cured:
		case t.nightly && !night:
			w.endVice(name)
		case w.vices[name] != "":
		case !t.inItsRun, w.record(name).Status.Run != nil && (w.isWritten(name) || w.chance(15)):
			t.begun = true
			w.beginVice(name, t.vice)
		}
	}
}

// mayHoldOthers tells whether the product may ask a person to mend a troublemaker for the sake of the others.
func (w *weeks) mayHoldOthers(name string, t *troublemaker) bool {
	hasChanged := slices.ContainsFunc(w.upgrades, func(u *upgrade) bool { return u.instance == name }) || w.record(name).Status.Failure != nil
	onPurpose := t.vice == sleeps || t.vice == hibernates || t.vice == hangs
	switch {
	case w.rules.waves && name == w.instances[0]: // It is the only proof that its wave can have.
	case w.paired && !onPurpose: // It is unhealthy, or must go before its partner.
	case hasChanged && (t.vice == staysIll || t.vice == noJobs): // Nobody can tell that from a bad release.
	case hasChanged && len(w.troublemakers) > 1: // Several in a row may have left their run without a verdict.
	default:
		return false
	}
	return t.begun
}

// answerFleet is a person who looks only when the fleet has a reason, and does only what that asks for.
func (w *weeks) answerFleet() {
	fleet := w.fleet().Status
	w.round++
	switch {
	case fleet.Reason == "" && len(fleet.Slots)+len(fleet.Rehearsals) > 0:
		return
	case fleet.Reason == "":
		w.reasonSince = time.Time{}
		return
	case w.reasonSince.IsZero():
		w.reasonSince = w.now
	}
	if w.now.Sub(w.reasonSince) < personDelay || w.rules.invalid {
		return
	}
	w.giveApprovals()
	for _, name := range w.instances {
		t := w.troublemakers[name]
		named := strings.Contains(fleet.Message, name+"/"+name) || strings.Contains(fleet.Message, "kubectl maintenance status")
		if t != nil && !t.cured && fleet.Reason != v1alpha1.ReasonApprovalNeeded && named && w.mayHoldOthers(name, t) {
			w.reached[reachedMended]++
			t.cured = true
			w.endVice(name)
		}
		if t != nil && t.cured {
			w.follow(w.messageOn(name), retry)
			w.follow(fleet.Message, resume)
		}
	}
}

// live plays until each instance without trouble has had its fixes, and a night has passed.
func (w *weeks) live() {
	step, earliestEnd := busyStep, w.now.Add(20*time.Hour)
	for ticks := 0; w.now.Before(earliestEnd) || w.lacks(firstRelease+fixesAwaited-1) || w.siblingsLack(fixesAwaited); ticks++ {
		for !w.appointments[0].at.After(w.now) {
			due := w.appointments[0]
			w.appointments = w.appointments[1:]
			due.do()
		}
		w.makeTrouble()
		w.raiseDesired()
		w.controllers()
		writes := w.tick().output.Writes
		if w.twoPolicies {
			writes += w.tickAddon().output.Writes
		}
		writes += w.tickSiblings()
		if w.observed && ticks%5 == 0 {
			w.tickObserver()
		}
		w.checkProgress()
		w.checkUpkeepProgress()
		w.checkSiblingsProgress()
		w.require(3, ticks < 3000, "ticks keep writing")
		before := len(w.trace)
		w.answerFleet()
		w.controllers()
		if step = min(4*step, longestStep); writes > 0 || len(w.trace) > before {
			step = busyStep
		}
		w.pass(min(step, w.appointments[0].at.Sub(w.now)))
	}
	if w.reached[reachedWeeks]++; w.calendared {
		w.reached[reachedWeeksUnderCalendars]++
	}
}
