package forecast

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// mostCopies is the highest spec.rehearsal.maxConcurrent.
	mostCopies = 100
	// affordable bounds the instances of a fleet times its rounds of rehearsals. Each round costs some ticks over all instances.
	affordable = 100_000
	// ticksBetweenCopies are those that end a slot, grant it again, and start the next rehearsal.
	ticksBetweenCopies = 3
)

// copies times the rehearsals. A large fleet is granted several rounds of them at once, which still end one after another.
type copies struct {
	rounds int
	// free has for each place when its next rehearsal can start, and ends when each rehearsal ends, by its id.
	free []time.Time
	ends map[string]time.Time
}

func newCopies(pol *policy.Policy, start *plan.Plan) *copies {
	c := &copies{rounds: 1, ends: map[string]time.Time{}}
	if pol.Rehearsal == nil {
		return c
	}
	places, size := pol.Rehearsal.MaxConcurrent, len(start.Items)
	c.rounds = max(1, min(size*size/places/affordable, mostCopies/places))
	if c.rounds > 1 {
		idle := len(start.Copies)
		for _, item := range start.Items {
			if item.Status.Rehearsal != nil && item.Status.Rehearsal.CopySeen {
				idle--
			}
		}
		c.free = make([]time.Time, max(1, places-max(idle, 0)))
	}
	return c
}

func (s *simulator) rehearsalEnds(item *plan.Item) time.Time {
	run, c := item.Status.Rehearsal.Run, s.copies
	return lookup.Cached(c.ends, run.ID, func() time.Time {
		if c.rounds == 1 {
			return run.StartedAt.Add(s.pace.ofRehearsal(item))
		}
		place := slices.Index(c.free, slices.MinFunc(c.free, time.Time.Compare))
		ends := plan.Latest(run.StartedAt.Time, c.free[place]).Add(s.pace.ofRehearsal(item))
		c.free[place] = ends.Add(ticksBetweenCopies * s.gap)
		return ends
	})
}

// nextRehearsalStep is when the rehearsals next need a tick. It is zero if they need none.
func (s *simulator) nextRehearsalStep(p *plan.Plan) (next time.Time) {
	var ends []time.Time
	for _, item := range p.Items {
		if item.Status.Rehearsal != nil {
			ends = append(ends, s.rehearsalEnds(item))
		}
	}
	if slices.SortFunc(ends, time.Time.Compare); len(ends) > 0 && s.copies.rounds > 1 {
		next = ends[len(ends)/2]
	} else if len(ends) > 0 {
		next = ends[0]
	}
	if len(p.Copies) > 0 && p.Fleet.Status.Reasons[v1alpha1.ReasonRehearsing] > 0 {
		next = earliest(next, s.now.Add(time.Hour)) // One of them may go, or become overdue.
	}
	if len(p.Fleet.Status.Rehearsals) > len(ends)+len(p.Copies) {
		return s.now.Add(s.gap) // A slot is being taken up or given back.
	}
	return next
}

// removeCopies plays the timers of the copies that existed at the start. One without a slot, or that hangs, stays.
func (s *simulator) removeCopies(p *plan.Plan) error {
	for _, existing := range p.Copies {
		slot := lookup.First(p.Fleet.Status.Rehearsals, func(slot v1alpha1.RehearsalSlot) bool {
			return plan.CopyOf(slot) == existing.Namespace+"/"+existing.Name
		})
		owner := cmp.Or(lookup.First(p.Items, func(item *plan.Item) bool { return item.UID == existing.Of }), new(&plan.Item{}))
		kept := (*owner).Rehearsals().KeepCopyUntil(existing.Name, s.policy.Rehearsal.KeepFailedFor).After(s.now)
		if slot == nil || !existing.DeletedAt.IsZero() || kept && !slot.MakesWay {
			continue
		}
		object, err := s.store.Get(s.policy.Spec.Instances.TypeRef, existing.Namespace, existing.Name)
		if object == nil {
			return err
		}
		s.store.Delete(object)
		s.next.tick = s.now.Add(s.gap)
	}
	return nil
}
