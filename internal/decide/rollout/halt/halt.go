// Package halt tells which targets may start no runs anywhere, and lifts that.
package halt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// MaxFailures is how many the fleet lists for one target.
const MaxFailures = 200

// Halts tells which targets may start no runs. It needs no valid policy, so the CLI can use it whatever state the policy is in.
type Halts struct {
	policy    string
	haltAfter int
	// ofWaves has the waves with a haltAfter of their own.
	ofWaves         map[string]policy.Share
	inGit, exported []v1alpha1.Halt
	promoted        []v1alpha1.PromotedHalt
	spec            v1alpha1.FleetSpec
	fleet           *v1alpha1.FleetStatus
	// resumed is the time up to which the failures of a target are forgiven.
	resumed map[string]time.Time
	// pin gives the other name by which people know a revision.
	pin func(name string) string
}

// New merges what people have said in a policy and in its fleet's spec. It follows later changes of fleet.
func New(name string, pol v1alpha1.PolicySpec, spec v1alpha1.FleetSpec, fleet *v1alpha1.FleetStatus, now time.Time) Halts {
	h := Halts{policy: name, haltAfter: int(max(ptr.Deref(pol.Rollout.HaltAfter, 1), 1)), inGit: pol.Rollout.Halt,
		exported: pol.Rollout.Exported.Halt, promoted: pol.Rollout.Promoted.Halt,
		spec: spec, fleet: fleet, resumed: map[string]time.Time{}, pin: func(name string) string { return target.AliasOn(fleet, name) }}
	h.ofWaves = map[string]policy.Share{}
	for _, wave := range pol.Rollout.Waves {
		if share, err := policy.ParseShare(ptr.Deref(wave.HaltAfter, intstr.IntOrString{})); err == nil {
			h.ofWaves[wave.Name] = share
		}
	}
	zone, err := schedule.LoadZone(pol.Schedule.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	for _, resume := range slices.Concat(pol.Rollout.Resume, spec.Resume) {
		typed := strings.TrimSpace(resume.Target)
		if at, err := schedule.ParseTime(resume.At, zone); err == nil && !at.After(now) && at.After(h.resumed[typed]) {
			h.resumed[typed] = at
		}
	}
	return h
}

// A Halt keeps one target, or all, from starting runs.
type Halt struct {
	// Target is empty if all are halted.
	Target string          `json:"target,omitempty"`
	Reason v1alpha1.Reason `json:"reason"`
	// Why is the message without the offers.
	Why    string         `json:"why"`
	Offers []advice.Offer `json:"offers,omitempty"`
	// InGit is true of a halt in the policy, which no command lifts.
	InGit bool `json:"inGit,omitempty"`
	// Promoted is true of such a halt that promote writes again while the earlier cluster has it.
	Promoted bool `json:"promoted,omitempty"`
	// Failed is true where the target has failed or was rolled back.
	Failed bool `json:"failed,omitempty"`

	// forTenants stands in for a Why that names an instance, or that has a person's words, which may name one.
	forTenants string
	pin        func(name string) string
	// inherited is the id of a halt that has come from another policy.
	inherited string
}

// HowToLift is the advice for a halt in the policy.
func (h Halt) HowToLift() string {
	if h.Promoted {
		return "lift it in the earlier cluster and promote again; if it is gone there, delete its entry from the patch"
	}
	return "remove it there"
}

// Message says why, and what can be done. It is for the fleet and its operators.
func (h Halt) Message() string {
	if len(h.Offers) == 0 {
		return text.Clip(h.Why, text.MaxMessage) // It may begin with what a person has typed.
	}
	return advice.Message(h.Why, h.Offers...)
}

// Hold is the halt as a tenant may read it. It does not suggest a way to lift the halt, which may be there for good.
func (h Halt) Hold() *plan.Hold {
	return &plan.Hold{Gate: v1alpha1.GateHalt, Reason: h.Reason, WaitsFor: plan.Operator,
		Message:     text.Then(cmp.Or(h.forTenants, h.Why), advice.Team+" decides how to go on"),
		ForOperator: h.Message()}
}

// Stops tells whether the halt is of a target.
func (h Halt) Stops(name string) bool {
	return h.Target == "" || h.Target == name || h.pin != nil && target.Match(h.Target, name, h.pin(name))
}

// Matches tells whether what a person has typed stands for a target.
func (h Halts) Matches(typed, name string) bool { return target.Match(typed, name, h.pin(name)) }

// OfWholePolicy is true of a person's halt that names no target.
func OfWholePolicy(halt v1alpha1.Halt) bool { return halt.Target == "" }

// All lists the halts in force: those of the whole policy first, in the order in which resume lifts them.
func (h Halts) All() []Halt {
	all := h.decided()
	for i := range h.fleet.Targets {
		if halt := h.byFailures(&h.fleet.Targets[i]); halt != nil {
			all = append(all, *halt)
		}
	}
	return all
}

// Of is the first halt of a target, or nil.
func (h Halts) Of(name string) *Halt {
	if halt := lookup.First(h.decided(), func(halt Halt) bool { return halt.Stops(name) }); halt != nil {
		return halt
	}
	if t := plan.TargetOn(h.fleet, name); t != nil {
		return h.byFailures(t)
	}
	return nil
}

// decided are the halts that do not come from a target's failures.
func (h Halts) decided() (halts []Halt) {
	var ofTargets, wholeInGit []Halt
	for i, decision := range slices.Concat(h.spec.Halt, h.inGit) {
		switch halt := h.byPerson(decision, i >= len(h.spec.Halt)); {
		case halt.Target != "":
			ofTargets = append(ofTargets, halt)
		case halt.InGit:
			wholeInGit = append(wholeInGit, halt)
		default:
			halts = append(halts, halt)
		}
	}
	for _, decision := range h.exported {
		halt := h.byPerson(decision, true)
		const where = ". This halt is in spec.rollout.exported.halt of the policy"
		what := decision.Target + " is halted"
		halt.Why, halt.forTenants = cmp.Or(text.Clip(decision.Reason, text.MaxQuoted), what)+where, what+where
		ofTargets = append(ofTargets, halt)
	}
	for _, entry := range h.promoted {
		if halt := h.byPromotion(entry); halt.Target == "" {
			wholeInGit = append(wholeInGit, halt)
		} else {
			ofTargets = append(ofTargets, halt)
		}
	}
	for _, halt := range h.inherited() {
		if halt.Target == "" {
			halts = append(halts, halt)
		} else {
			ofTargets = append(ofTargets, halt)
		}
	}
	if lost := h.StateLost(); lost != nil {
		halts = append(halts, *lost)
	}
	return slices.Concat(halts, wholeInGit, ofTargets)
}

func (h Halts) byPerson(halt v1alpha1.Halt, inGit bool) Halt {
	what := strings.TrimSpace(halt.Target)
	if halt.Target == "" {
		what = "the whole policy " + h.policy
	}
	why := what + " was halted by " + cmp.Or(text.Clip(halt.By, text.MaxQuoted), "a person")
	if inGit {
		why += ", in spec.rollout.halt of the policy"
	}
	forTenants := why
	if halt.Reason != "" {
		why += ": " + text.Clip(halt.Reason, text.MaxQuoted)
	}
	return Halt{Target: halt.Target, Reason: v1alpha1.ReasonRolloutHalted, Why: why, InGit: inGit, forTenants: forTenants, pin: h.pin}
}

// byPromotion keeps the reason from tenants, because it may name one of the other cluster.
func (h Halts) byPromotion(entry v1alpha1.PromotedHalt) Halt {
	what := cmp.Or(strings.TrimSpace(entry.Target), "every target") + " is halted by promote, in spec.rollout.promoted.halt of the policy"
	halt := Halt{Target: entry.Target, Reason: v1alpha1.ReasonRolloutHalted, Why: what, InGit: true, forTenants: what, pin: h.pin}
	if halt.Promoted = entry.Cause != ""; entry.Reason != "" {
		halt.Why += ": " + text.Clip(entry.Reason, text.MaxQuoted)
	}
	return halt
}

// StateLost is the halt of a fleet that has lost its status, until a person accepts that.
func (h Halts) StateLost() *Halt {
	lost, accepted := h.fleet.StateLostAt, h.spec.StateLossAccepted
	if lost == nil || accepted != nil && !accepted.Before(lost) {
		return nil
	}
	what := text.Sentences("the fleet of policy " + h.policy + " has lost its status, so no upgrade starts")
	halt := &Halt{Reason: v1alpha1.ReasonStateLost, forTenants: what,
		Why:    text.Then(what, "some halts may have been lost with it, so make sure that every bad target is halted"),
		Offers: []advice.Offer{advice.History(h.policy, "see which upgrades have failed")}}
	if slices.ContainsFunc(h.spec.Halt, OfWholePolicy) {
		halt.Why = text.Then(halt.Why, "a person has also halted the whole policy, and the first resume lifts only that")
	} else {
		halt.Offers = append(halt.Offers,
			advice.Offer{Purpose: "let upgrades start again after that", Command: advice.Plugin("rollout", "resume", h.policy)})
	}
	return halt
}

func (h Halts) byFailures(t *v1alpha1.TargetStatus) *Halt {
	// A tick asks this many times for each instance, so nothing is worded for a target without trouble.
	if len(t.Failures) == 0 && t.WithdrawnAt == nil && t.HaltRestoredAt == nil {
		return nil
	}
	halt := &Halt{Target: t.Target, Reason: v1alpha1.ReasonRolloutHalted, Failed: true, pin: h.pin,
		Offers: []advice.Offer{advice.History(h.policy, "see how each upgrade has ended")}}
	culprit := "the release"
	if plan.IsTask(t.Target) {
		culprit, halt.Offers = "the task", []advice.Offer{advice.History(h.policy, "see how each run has ended")}
	}
	open := h.TooMany(t)
	removedOn, removed := h.removals(t)
	switch {
	case removed != nil:
		// This comes first, because a resume accepts the removals.
		why := t.Target + " is halted, because it removed composed resources (" + text.Clip(text.Join(removed), text.MaxQuoted) + ") from "
		halt.Why, halt.forTenants = why+removedOn, why+"an instance"
		h.addReach(halt, t)
	case t.WithdrawnAt != nil && !h.Forgiven(t.Target, t.WithdrawnAt.Time):
		halt.Why = t.Target + " is halted, because it was rolled back on request"
	case open == nil && t.HaltRestoredAt != nil && !h.Forgiven(t.Target, t.HaltRestoredAt.Time):
		halt.Why = t.Target + " is halted, because records showed it as halted or rolled back when the fleet lost its status"
	case open == nil:
		return nil
	default:
		halt.Why = t.Target + " is halted, because it failed on " + open[0].Instance
		if cause := open[0].Cause; cause != "" {
			halt.Why += ", which " + cause
		}
		if len(open) > 1 && open[0].Wave != "" {
			halt.Why += fmt.Sprintf(", and on %d more in wave %s", len(open)-1, open[0].Wave)
		}
		halt.forTenants = t.Target + " is halted, because it failed on an instance"
		h.addReach(halt, t)
	}
	halt.forTenants = cmp.Or(halt.forTenants, halt.Why)
	halt.Why = text.Then(halt.Why, "no more instances get it while it is halted")
	// While another halt covers the target, that command would be refused, or would lift more than this one.
	if !slices.ContainsFunc(h.decided(), func(other Halt) bool { return other.Stops(t.Target) }) {
		halt.Offers = append(halt.Offers, advice.Offer{Purpose: "send it on to all the others, only if " + culprit + " is not at fault",
			Command: advice.Plugin("rollout", "resume", h.policy, t.Target)})
	}
	return halt
}

// addReach says how far a failed target has come, and how to take it back.
func (h Halts) addReach(halt *Halt, t *v1alpha1.TargetStatus) {
	if t.Running > 0 {
		halt.Why = text.Then(halt.Why, "it still runs on "+text.Count(t.Running, "instance"))
	}
	if t.Undoable {
		halt.Offers = append(halt.Offers, advice.Offer{Purpose: "roll back all who took it, if the release is bad",
			Command: advice.Plugin("rollback", h.policy, "--target", t.Target, "--reason", "TEXT")})
	}
}

// removals are the kinds of composed resource that a revision has removed since its last resume, and the first instance that lost one.
// One removal halts, whatever haltAfter says: what is gone may have held data.
func (h Halts) removals(t *v1alpha1.TargetStatus) (first string, kinds []string) {
	for _, failure := range t.Failures {
		if len(failure.Removed) > 0 && !h.Forgiven(t.Target, failure.At.Time) {
			first, kinds = cmp.Or(first, failure.Instance), append(kinds, failure.Removed...)
		}
	}
	slices.Sort(kinds)
	return first, slices.Compact(kinds)
}

// TooMany lists the failures of a target that have reached a haltAfter together. It is nil if none have.
func (h Halts) TooMany(t *v1alpha1.TargetStatus) []v1alpha1.TargetFailure {
	byWave, full := map[string][]v1alpha1.TargetFailure{}, ""
	halted, open := false, 0
	for _, failure := range t.Failures {
		if h.Forgiven(t.Target, failure.At.Time) {
			continue
		}
		wave, limit := "", h.haltAfter
		if share, own := h.ofWaves[failure.Wave]; own {
			wave, limit = failure.Wave, share.Of(int(h.fleet.WaveSizes[failure.Wave]))
		}
		byWave[wave], open = append(byWave[wave], failure), open+1
		// The fleet lists no more than MaxFailures, which the waves share.
		if !halted && (len(byWave[wave]) >= limit || open >= MaxFailures) {
			halted, full = true, wave
		}
	}
	if !halted {
		return nil
	}
	return byWave[full]
}

// Forgiven tells whether a person has resumed a target since a time.
func (h Halts) Forgiven(name string, at time.Time) bool {
	for typed, resumed := range h.resumed {
		if h.Matches(typed, name) && !at.After(resumed) {
			return true
		}
	}
	return false
}

// Why says why a target starts no runs, or nothing if it may.
func (h Halts) Why(name string) string {
	if halt := h.Of(name); halt != nil {
		return halt.Message()
	}
	return ""
}

// Knowing has the halts know a revision by its pin too, before the fleet has stored that.
func (h Halts) Knowing(catalog *target.Catalog) Halts {
	h.pin = catalog.Alias
	return h
}

// LastTrouble is when a target last failed, or was halted without a failure. It is zero if neither has happened.
func LastTrouble(t v1alpha1.TargetStatus) time.Time {
	last := plan.Latest(plan.TimeOf(t.WithdrawnAt), plan.TimeOf(t.HaltRestoredAt))
	for _, failure := range t.Failures {
		last = plan.Latest(last, failure.At.Time)
	}
	return last
}
