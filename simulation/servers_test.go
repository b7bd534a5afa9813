package simulation_test

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// A server is what really runs for one instance. The product sees only what the operator reports of it.
type server struct {
	name string
	// asked is the version that the operator last saw in the spec.
	asked, runs string
	since       time.Time
	// restartsAt and arrivesAt are zero unless a change is on its way.
	restartsAt, arrivesAt, revertsAt time.Time
	bornIll, stuck, migrated         bool
	// cameBackEarly is true if it was down for another reason, and came back while a change had yet to arrive.
	cameBackEarly bool
	// unchanged maps a revision to the one from which an unchanged hotfix has moved it there.
	unchanged map[string]string
	// sameAs is the last release that changed it, while it runs one that did not.
	sameAs string
	// life has all its spells, in order.
	life []spell
	tuning
	upkeepFacts
}

// A spell lasts until the next one begins.
type spell struct {
	from time.Time
	// inEffect differs from runs after a revision that has changed nothing.
	runs, inEffect string
	config         config
	state
	// bySetting is true of an illness that has no cause but a value of the tenant's.
	bySetting bool
}

type state string

const (
	well       state = "well"
	restarting state = "restarting"
	asleep     state = "asleep"
	ill        state = "ill"
	// quietlyIll is a service whose status says that all is well.
	quietlyIll state = "ill, which only a run can find out"
)

func (s spell) works() bool { return s.state == well }
func (s spell) isIll() bool { return s.state == ill || s.state == quietlyIll }

// looksDown is true of what a tick can see.
func (s spell) looksDown() bool { return s.state == ill || s.state == restarting || s.state == asleep }

// looksHarmed leaves out what the spec shows to be on purpose.
func (s spell) looksHarmed() bool { return s.looksDown() && s.state != asleep }

func (s *server) inEffect() string { return cmp.Or(s.sameAs, s.runs) }
func (s *server) changing() bool   { return !s.arrivesAt.IsZero() }
func (s *server) present() spell   { return s.life[len(s.life)-1] }

func (w *world) server(uid types.UID) *server { return w.servers[w.currentUID(uid)] }

// serverOf is nil if there is no such instance.
func (w *world) serverOf(name string) *server {
	if instance := w.service(name).instance; instance != nil {
		return w.servers[instance.GetUID()]
	}
	return nil
}

// during lists the spells that touch a span of time.
func (s *server) during(from, until time.Time) (spells []spell) {
	for i, one := range s.life {
		if !one.from.After(until) && (i == len(s.life)-1 || !s.life[i+1].from.Before(from)) {
			spells = append(spells, one)
		}
	}
	return spells
}

// seenBy lists the spells that an Operation's cache may have shown.
func (s *server) seenBy(op *operation) []spell {
	if only, current := op.present[s]; current {
		return []spell{only}
	}
	return s.during(op.read.Add(-maxLag), op.read)
}

func always(spells []spell, test func(spell) bool) bool {
	return len(spells) > 0 && !slices.ContainsFunc(spells, func(s spell) bool { return !test(s) })
}

// operate does what the operator of a service does when it looks at the spec.
func (w *world) operate(name string, s *server, asked string) {
	isRestarting := func() bool { return s.changing() && !w.now.Before(s.restartsAt) && !w.staysReady }
	switch {
	case asked == s.asked:
	case !s.changing() && (s.unchanged[asked] == s.runs || s.sameAs != "" && s.unchanged[s.runs] == asked):
		s.runs, s.sameAs = asked, s.inEffect()
	case isRestarting():
		s.arrivesAt = w.now.Add(w.restart)
	case asked == s.runs:
		s.restartsAt, s.arrivesAt, s.cameBackEarly = time.Time{}, time.Time{}, false
	default:
		s.restartsAt = w.now.Add(w.delay())
		s.arrivesAt = s.restartsAt.Add(w.restart)
	}
	if s.asked = asked; s.changing() && !w.now.Before(s.arrivesAt) {
		s.runs, s.sameAs, s.since, s.migrated, s.cameBackEarly = asked, "", w.now, false, false
		s.restartsAt, s.arrivesAt = time.Time{}, time.Time{}
	}
	failed := w.broken[s.inEffect()] || s.migrated && w.badMigration[s.inEffect()] || !w.now.Before(w.crashTime(s))
	s.stuck = s.stuck || w.sticks && failed
	retuning := w.tune(s, configOf(w.service(name).composite))

	now := spell{from: w.now, runs: s.runs, inEffect: s.inEffect(), config: s.config, state: well}
	switch {
	case w.isAsleep(name):
		now.state = asleep
	case failed, s.stuck, w.sick[name], w.blackout, w.broken[addonOf(w.service(name).composite)]:
		now.state = ill
	case w.tooLittle[s.config.memory]:
		now.state, now.bySetting = ill, !s.bornIll
	case isRestarting(), retuning:
		now.state = restarting
	case s.bornIll && (w.symptom == inSmokeTest || w.symptom == inWorkload):
		now.state = quietlyIll
	case s.bornIll:
		now.state = ill
	}
	if len(s.life) > 0 {
		if was := s.present(); was.runs == now.runs && was.config == now.config && was.state == now.state && was.bySetting == now.bySetting {
			return
		}
		s.cameBackEarly = s.cameBackEarly || !s.present().works() && now.works() && s.runs != w.versionOf(w.service(name).versioned)
		w.log("in truth %s runs %s with %v and is %s", name, now.runs, now.config, now.state)
	}
	s.life = append(s.life, now)
}

// replacePod starts a service afresh, on the version that its operator is asked for.
func (w *world) replacePod(name string, s *server) {
	s.asked, s.restartsAt, s.arrivesAt = w.versionOf(w.service(name).running), w.now, w.now
	s.askedConfig, s.retunesAt, s.retunedAt = configOf(w.service(name).composite), w.now, w.now
	w.reconcile(name)
}

// nextEvent is the first thing that is to happen to a service by itself. Without one, the name is empty.
func (w *world) nextEvent() (name string, at time.Time) {
	at = w.now.Add(never / 2)
	for _, candidate := range w.instances {
		s := w.serverOf(candidate)
		if s == nil {
			continue
		}
		for _, due := range []time.Time{s.restartsAt, s.arrivesAt, s.retunesAt, s.retunedAt, s.revertsAt, w.crashTime(s)} {
			if due.After(w.now) && due.Before(at) {
				name, at = candidate, due
			}
		}
	}
	return name, at
}

// liveUntil moves the time on. Services restart and crash on time, whether or not a tick is there to see it.
func (w *world) liveUntil(until time.Time) {
	for name, at := w.nextEvent(); name != "" && !at.After(until); name, at = w.nextEvent() {
		w.now = at
		for _, name := range w.instances {
			switch s := w.serverOf(name); {
			case s == nil:
			case s.revertsAt.Equal(at):
				w.revert(name)
				w.reconcile(name)
			case slices.ContainsFunc([]time.Time{s.restartsAt, s.arrivesAt, s.retunesAt, s.retunedAt, w.crashTime(s)}, at.Equal):
				w.reconcile(name)
			}
		}
	}
	w.now = until
}
