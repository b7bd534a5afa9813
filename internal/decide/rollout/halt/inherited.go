package halt

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Inherit gives a fleet the halts of a policy from which instances have come to it, and tells whether any is new.
// One that a person has lifted here stays listed, so that the next instance does not bring it back.
func Inherit(p *plan.Plan, from string, spec v1alpha1.PolicySpec, fleet v1alpha1.MaintenanceFleet) (added bool) {
	own := &p.Fleet.Status
	inGit := slices.Concat(p.Policy.Spec.Rollout.Halt, p.Policy.Spec.Rollout.Exported.Halt)
	for _, promoted := range p.Policy.Spec.Rollout.Promoted.Halt {
		inGit = append(inGit, v1alpha1.Halt{Target: promoted.Target})
	}
	for _, halt := range New(from, spec, fleet.Spec, &fleet.Status, p.Now).All() {
		id := cmp.Or(halt.inherited, names.Hash(from, halt.Target, causeOf(halt, fleet)))
		copied := halt.InGit && slices.ContainsFunc(inGit, func(h v1alpha1.Halt) bool { return h.Target == halt.Target })
		if !copied && len(own.InheritedHalts) < audit.MaxDecisions &&
			!slices.ContainsFunc(own.InheritedHalts, func(h v1alpha1.InheritedHalt) bool { return h.ID == id }) {
			own.InheritedHalts = append(own.InheritedHalts,
				v1alpha1.InheritedHalt{ID: id, Policy: from, Target: halt.Target, Failed: halt.Failed, At: *p.Time()})
			added = true
		}
	}
	return added
}

// causeOf tells a halt from an earlier one of the same target.
func causeOf(halt Halt, fleet v1alpha1.MaintenanceFleet) string {
	if t := plan.TargetOn(&fleet.Status, halt.Target); halt.Failed && t != nil {
		return text.Time(LastTrouble(*t))
	}
	if decision := lookup.First(fleet.Spec.Halt, func(h v1alpha1.Halt) bool { return h.Target == halt.Target }); decision != nil {
		return halt.Why + decision.At
	}
	return halt.Why
}

// inherited are the halts from other policies that nobody has lifted. They do not repeat the cause, which may name another tenant.
func (h Halts) inherited() (halts []Halt) {
	for _, from := range h.fleet.InheritedHalts {
		if slices.Contains(h.spec.LiftedHalts, from.ID) {
			continue
		}
		halt := Halt{Target: from.Target, Reason: v1alpha1.ReasonRolloutHalted, Failed: from.Failed, pin: h.pin, inherited: from.ID,
			Why: cmp.Or(from.Target, "every target") + " is halted, because it was halted under policy " + from.Policy +
				", from which instances have come to this one"}
		if from.Target == "" && !slices.ContainsFunc(h.spec.Halt, OfWholePolicy) {
			halt.Offers = []advice.Offer{{Purpose: "let upgrades start again", Command: advice.Plugin("rollout", "resume", h.policy)}}
		} else if from.Target != "" && !slices.ContainsFunc(h.spec.Halt, OfWholePolicy) {
			halt.Offers = []advice.Offer{{Purpose: "lift that", Command: advice.Plugin("rollout", "resume", h.policy, from.Target)}}
		}
		halts = append(halts, halt)
	}
	return halts
}

// liftInherited lifts those of halts that have come from another policy.
func liftInherited(fleet *v1alpha1.MaintenanceFleet, halts ...Halt) {
	for _, halt := range halts {
		if halt.inherited != "" {
			fleet.Spec.LiftedHalts = audit.Replace(fleet.Spec.LiftedHalts, halt.inherited, func(id string) bool { return id == halt.inherited })
		}
	}
}
