package simulation_test

import (
	"cmp"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// never is longer than any seed lasts.
const never = 1000 * 24 * time.Hour

// habits are how a seed's services behave. With none, a service takes a change as soon as its operator looks, and says so.
type habits struct {
	// restart is how long a change takes. One that staysReady serves the old version until then, and any other is down.
	restart    time.Duration
	staysReady bool
	// noGeneration leaves out every observedGeneration, and respells has admission store 7.2.1 as v7.2.1.
	noGeneration, respells bool
	// late is the percentage of changes that the operator puts off, perhaps for good.
	late int
	// gitAfter is how soon Git puts back its own version. Zero means that it does not.
	gitAfter time.Duration
	// Where pods stick, a service that has failed on a version stays down on any other, until a Rollback hook replaces its pod.
	sticks  bool
	symptom symptom
	// vagueRefusals do not name the setting that is refused.
	vagueRefusals bool
}

// A symptom is where an illness shows, if not in Ready. The policy is made to read it: nobody could find an illness that shows nowhere.
type symptom string

const (
	// inStatus is for every illness.
	inStatus symptom = "status.serving"
	// Only a run reads these two, so they are for an illness that the service had from the start.
	inSmokeTest symptom = "the smoke test"
	inWorkload  symptom = "a composed workload"
)

// A proof is how the policy reads the version that runs. Without one, only a restart shows that a change has arrived.
type proof string

const (
	byRunning proof = "running"
	byCheck   proof = "a check"
)

// flaws are what is wrong with each release.
type flaws struct {
	// broken releases never work, and others crash after a time, or once the After hook has migrated their data.
	broken, badMigration map[string]bool
	crashesAfter         map[string]time.Duration
	// expires has all services on a release crash at one moment, as they do when a certificate in its image runs out.
	expires map[string]time.Time
	// tooLittle has the values of memory with which a service cannot start.
	tooLittle map[string]bool
}

func newFlaws() flaws {
	return flaws{broken: map[string]bool{}, badMigration: map[string]bool{}, crashesAfter: map[string]time.Duration{},
		expires: map[string]time.Time{}, tooLittle: map[string]bool{}}
}

func (w *world) isBad(release string) bool {
	return w.broken[release] || w.badMigration[release] || w.crashesAfter[release] > 0 || !w.expires[release].IsZero() || w.noisy[release]
}

// crashTime is when a service crashes on the release that it runs.
func (f flaws) crashTime(s *server) time.Time {
	return cmp.Or(f.expires[s.inEffect()], s.since.Add(cmp.Or(f.crashesAfter[s.inEffect()], never)))
}

// dealHabits chooses how the services behave, and what the policy reads of them.
func (w *world) dealHabits() {
	r := &w.rules
	readsVersion := !w.revisions && !w.smallest && !w.noRelease
	if readsVersion {
		r.proof = pick(w, byRunning, byRunning, byRunning, byCheck, "")
	}
	w.sticks = w.chance(15) || w.hooked && w.chance(55)
	switch {
	case w.twoPolicies, w.restores(), w.rehearsed:
		// These take so many ticks that few would reach their later stages otherwise.
		w.sticks = w.sticks && w.hooked
		if readsVersion {
			r.proof = byRunning
		}
		return
	case w.chance(12):
		w.gitAfter = pick[time.Duration](w, 1, 5, 30) * time.Minute
	}
	// A revision is taken when Crossplane composes it, and Crossplane reports generations.
	if w.revisions {
		return
	}
	w.staysReady, w.noGeneration, w.respells = w.chance(35), !w.claims && !w.bothTracks && w.chance(40), w.chance(20)
	w.restart, w.late = pick[time.Duration](w, 0, 1, 2, 6)*r.stableFor()/4, pick(w, 0, 0, 10, 50)
	if !w.smallest && !w.claims && !w.related {
		w.symptom = pick(w, "", "", inStatus, inSmokeTest, inWorkload)
	}
	r.checked, r.composed, r.smokeTested = w.symptom == inStatus, w.symptom == inWorkload, r.smokeTested || w.symptom == inSmokeTest
}

// dealFlaw may spoil a release that is not broken outright.
func (w *world) dealFlaw(release string) {
	if w.judged {
		w.noisy[release], w.mute[release] = w.chance(20), w.chance(15)
	}
	if w.hooked {
		w.badMigration[release] = w.chance(30)
	}
	if w.chance(25) {
		w.crashesAfter[release] = pick[time.Duration](w, 5, 20, 45, 3*60, 20*60) * time.Minute
	}
}

// delay is how long the operator waits before it begins a change: not at all, a part of the timeout, longer than that, or for good.
func (w *world) delay() time.Duration {
	if !w.chance(w.late) {
		return 0
	}
	return pick(w, w.rules.timeout()/3, 3*w.rules.timeout(), never)
}

// admit plays a webhook that has its own way to spell a version.
func (w *world) admit(o *cluster.Object) {
	if version := w.versionOf(o); w.respells && cluster.TypeOf(o) == w.versionedKind() && strings.HasPrefix(version, "7.") {
		cluster.Set(o, "v"+version, w.versionPath()...)
	}
}

// revert plays a GitOps controller that owns the version field.
func (w *world) revert(name string) {
	o := w.get(w.versionedKind(), name, name)
	cluster.Set(o, w.release(gitRelease), w.versionPath()...)
	w.log("Git puts %s back", name)
	w.eachUpgrade(func(u *upgrade) {
		// To go anywhere but back to where the upgrade began is no revert of it, but a change like any other.
		// Another canary may follow, as the release is still on one instance at a time.
		u.spent = u.spent || u.from != w.release(gitRelease)
	}, name)
	w.edited[w.instance(name).GetUID()] = true
	w.put(o)
}

// illnessIsDue leaves the holders to faults of their own.
func (w *world) illnessIsDue() bool { return !w.related && w.IntN(150) == 0 }

// fallIllOrHeal has nothing to do with any release.
func (w *world) fallIllOrHeal() {
	name := w.victim()
	if s := w.serverOf(name); s != nil {
		w.sick[name], s.bornIll = !w.sick[name] && !s.bornIll, false
		w.log("%s is ill: %t", name, w.sick[name])
		w.reconcile(name)
	}
}

// mendServices ends every illness, and has each operator catch up.
func (w *world) mendServices() {
	w.flaws, w.late, w.gitAfter = newFlaws(), 0, 0
	clear(w.sick)
	for _, name := range w.instances {
		if s := w.serverOf(name); s != nil {
			s.bornIll, s.stuck, s.migrated, s.revertsAt = false, false, false, time.Time{}
			if s.changing() {
				s.restartsAt, s.arrivesAt = w.now, w.now
			}
			if s.cannotRenew = false; !s.retunedAt.IsZero() {
				s.retunesAt, s.retunedAt = w.now, w.now
			}
		}
	}
}
