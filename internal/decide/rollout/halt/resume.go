package halt

import (
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Resumption is what a resume has lifted, and what stays halted.
type Resumption struct{ Lifted, Left []Halt }

func inForce(pol *v1alpha1.MaintenancePolicy, fleet *v1alpha1.MaintenanceFleet, now time.Time) []Halt {
	return New(pol.Name, pol.Spec, fleet.Spec, &fleet.Status, now).All()
}

// Resume lifts halts by editing a fleet's spec. Without a target it lifts one halt of the whole
// policy and never a target's, so that undoing "stop everything", even twice, forgives no failure.
func Resume(pol *v1alpha1.MaintenancePolicy, fleet *v1alpha1.MaintenanceFleet, typed string, who v1alpha1.Signature, now time.Time) (Resumption, error) {
	before := inForce(pol, fleet, now)
	if typed == "" {
		return resumeWithoutTarget(pol, fleet, before, now)
	}
	meant := func(name string) bool { return target.Match(typed, name, target.AliasOn(&fleet.Status, name)) }
	var lifted []Halt
	for _, halt := range before {
		switch covers := halt.Stops(typed); {
		case halt.InGit && (covers || meant(halt.Target)):
			return Resumption{}, fmt.Errorf("%s; %s", halt.Why, halt.HowToLift())
		case halt.Target == "":
			return Resumption{}, fmt.Errorf("%s; to lift that first, run: %s", halt.Why, advice.Plugin("rollout", "resume", pol.Name))
		case covers && !meant(halt.Target):
			return Resumption{}, fmt.Errorf("%s; to lift that, run: %s", halt.Why, advice.Plugin("rollout", "resume", pol.Name, halt.Target))
		case meant(halt.Target) && !slices.ContainsFunc(before, func(h Halt) bool { return h.InGit && h.Stops(halt.Target) }):
			lifted = append(lifted, halt)
		}
	}
	if len(lifted) == 0 {
		return Resumption{}, fmt.Errorf("no such target of policy %s is halted", pol.Name)
	}
	liftInherited(fleet, lifted...)
	fleet.Spec.Halt = slices.DeleteFunc(fleet.Spec.Halt, func(h v1alpha1.Halt) bool {
		return slices.ContainsFunc(lifted, func(l Halt) bool { return l.Target == h.Target })
	})
	for _, t := range fleet.Status.Targets {
		if last := LastTrouble(t); !last.IsZero() && slices.ContainsFunc(lifted, func(h Halt) bool { return h.Stops(t.Target) }) {
			// This machine's clock may be behind the cluster's.
			now = plan.Latest(now, last)
			entry := v1alpha1.Resume{Target: t.Target, At: text.Time(now), Signature: who}
			fleet.Spec.Resume = audit.Replace(fleet.Spec.Resume, entry, func(other v1alpha1.Resume) bool { return other.Target == t.Target })
		}
	}
	return Resumption{Lifted: lifted, Left: inForce(pol, fleet, now)}, nil
}

func resumeWithoutTarget(pol *v1alpha1.MaintenancePolicy, fleet *v1alpha1.MaintenanceFleet, halts []Halt, now time.Time) (Resumption, error) {
	lost := fleet.Status.StateLostAt
	switch {
	case len(halts) > 0 && halts[0].Target == "" && !halts[0].InGit:
		return resumePolicy(pol, fleet, halts[0], now), nil
	case lost != nil && lost.Equal(fleet.Spec.StateLossAccepted):
		// The records offer this command until the next tick, so a second run of it is no mistake.
		return Resumption{Left: halts}, nil
	case len(halts) == 0:
		return Resumption{}, fmt.Errorf("no target of policy %s is halted", pol.Name)
	case halts[0].InGit:
		return Resumption{}, fmt.Errorf("%s; %s", halts[0].Why, halts[0].HowToLift())
	}
	halt := halts[0]
	if !halt.Failed {
		halt.Offers = []advice.Offer{{Purpose: "lift that", Command: advice.Plugin("rollout", "resume", pol.Name, halt.Target)}}
	}
	return Resumption{}, fmt.Errorf("policy %s is not halted as a whole, and a target is resumed only by its name, so nothing was lifted: %s", pol.Name, halt.Message())
}

// UndoHaltOfAll lifts the halt that rollout halt --all has put on a fleet, if there is one.
func UndoHaltOfAll(pol *v1alpha1.MaintenancePolicy, fleet *v1alpha1.MaintenanceFleet, now time.Time) Resumption {
	halts := inForce(pol, fleet, now)
	if fleet.Spec.HaltedWithAll && slices.ContainsFunc(fleet.Spec.Halt, OfWholePolicy) {
		return resumePolicy(pol, fleet, halts[0], now)
	}
	return Resumption{Left: halts}
}

// resumePolicy lifts one halt of the whole policy: a person's, or that of a lost status.
func resumePolicy(pol *v1alpha1.MaintenancePolicy, fleet *v1alpha1.MaintenanceFleet, halt Halt, now time.Time) Resumption {
	liftInherited(fleet, halt)
	if halt.Reason == v1alpha1.ReasonStateLost {
		fleet.Spec.StateLossAccepted = fleet.Status.StateLostAt
	} else {
		fleet.Spec.Halt, fleet.Spec.HaltedWithAll = slices.DeleteFunc(fleet.Spec.Halt, OfWholePolicy), false
	}
	return Resumption{Lifted: []Halt{halt}, Left: inForce(pol, fleet, now)}
}
