// Package target decides which versions and revisions an instance may move to.
//
// versions.go and revisions.go list the candidates. path.go narrows them by step, stops and when, and desired.go by what Git asks for.
// offers.go says why something newer is not taken. exposure.go marks who has a known flaw, and fixes.go favours the version with the fix.
package target

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Choice is where one field of an instance may go.
type Choice struct {
	// Upgrades are the candidates, the highest first.
	Upgrades []string
	// NoTarget says why there are none, where that is not the same as being up to date.
	NoTarget *plan.Hold
	// Fault holds the instance.
	Fault *plan.Hold
}

// A Standing is where an instance is in relation to a target.
type Standing int

// The standings. The last three are in the order of a comparison.
const (
	// Unrelated instances cannot take the target: they are on another release line or Composition.
	Unrelated Standing = iota
	Behind
	At
	Beyond
)

func standing(comparison int) Standing { return At + Standing(cmp.Compare(comparison, 0)) }

// A Track is one of the two things that move: the revision or the version.
type Track interface {
	Choose(item *plan.Item) Choice
	Standing(item *plan.Item, target string) Standing
	// Line is equal for instances that can prove a target for one another. It is empty if there are none.
	Line(item *plan.Item) string
	// Set puts a target into the values of a run.
	Set(item *plan.Item, v *v1alpha1.Values, target string)
	// Get takes this track's target from the values of a run.
	Get(v v1alpha1.Values) string
	// Movement is the track's part of a record's status.
	Movement(item *plan.Item) *v1alpha1.Movement
}

// A Catalog holds what exists. Versions and Revisions are nil where the policy follows none.
type Catalog struct {
	Versions  *Versions
	Revisions *Revisions
	// Tracks are in the order in which they move.
	Tracks []Track
}

// NewCatalog reads the versions and revisions that VersionCheck put into a plan.
func NewCatalog(p *plan.Plan, pol *policy.Policy) *Catalog {
	c := &Catalog{}
	if pol.Revision != nil {
		c.Revisions = newRevisions(p, pol.Revision)
		c.Tracks = append(c.Tracks, c.Revisions)
	}
	if pol.Version != nil {
		c.Versions = newVersions(p, pol.Version, p.Fleet.Status.Versions)
		c.Tracks = append(c.Tracks, c.Versions)
	}
	return c
}

// Check gives each instance its targets, and calls off runs whose target is no longer allowed.
func (c *Catalog) Check(p *plan.Plan) {
	for _, item := range p.Items {
		if item.Facts.Unselected {
			if item.Counted() {
				c.Exposures().sumUp(item)
			}
			continue
		}
		for _, track := range c.Tracks {
			choice := track.Choose(item)
			if len(choice.Upgrades) > 0 {
				track.Movement(item).Target = choice.Upgrades[0]
			}
			if choice.Fault != nil {
				item.HoldFor(plan.Release, choice.Fault)
			}
			if why := choice.NoTarget; why != nil && (item.NoTarget == nil || why.Is(v1alpha1.ReasonAdopting) || why.Phase != v1alpha1.PhaseUpToDate && !item.Adoptable()) {
				item.NoTarget = why
			}
		}
		if c.Versions != nil {
			item.AddRemark(plan.AboutDeprecation, c.Versions.deprecation(item))
		}
		if !p.Can.SeeFleet && item.NoTarget != nil && item.Record.Reason != item.NoTarget.Reason && c.lacksFamily(item) {
			// The fleet lists only the variants that a tick has seen in use.
			item.NoTarget = finding(v1alpha1.ReasonQueued, "the next tick looks up the versions of this variant")
		}
		c.markExposure(item)
		if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade && run.WrittenAt == nil && !item.Has(run.To) &&
			(run.To.Version == "" || item.Facts.Version.Known()) {
			if why := c.withdrawn(item, run); why != "" {
				item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonExcluded, plan.Describe(run.To)+" may no longer be taken: "+why)
			}
		}
		noteBehind(item, p)
	}
}

// lacksFamily is true of an instance that seems to have nothing to take because the fleet lists nothing of its variant.
func (c *Catalog) lacksFamily(item *plan.Item) bool {
	if c.Versions == nil || item.NoTarget.Phase != v1alpha1.PhaseUpToDate {
		return false
	}
	family := c.Versions.parse(item.Version()).Family()
	return !slices.ContainsFunc(c.Versions.offered, func(v version.Version) bool { return v.Family() == family })
}

func (c *Catalog) withdrawn(item *plan.Item, run *v1alpha1.Run) string {
	scheduled := run.RequestedBy == v1alpha1.BySchedule || item.Status.DueRequest.Owns(run)
	terms := Terms{AnyAge: true, Scheduled: scheduled, Uncapped: run.Skips(v1alpha1.GateWaves),
		AnyLine: !scheduled && plan.RequesterOf(run.RequestedBy).ChoosesVersion}
	return c.Refuses(item, run.To, terms)
}

// Refuses says why an instance may not take some values, or nothing if it may.
func (c *Catalog) Refuses(item *plan.Item, to v1alpha1.Values, terms Terms) string {
	switch {
	case to.Revision != "" && c.Revisions == nil, to.Version != "" && c.Versions == nil:
		return "the policy no longer maintains that field"
	case to.Revision != "":
		if why := c.Revisions.Refuses(item, to.Revision, terms); why != "" {
			return why
		}
	}
	if to.Version == "" {
		return ""
	}
	return c.Versions.Refuses(item, to.Version, terms)
}

// Passes tells whether an instance goes past a version on its way to a higher one.
func (c *Catalog) Passes(item *plan.Item, name, higher string) bool {
	have, errHave := c.Parse(item.Version())
	passed, errPassed := c.Parse(name)
	to, errTo := c.Parse(higher)
	return cmp.Or(errHave, errPassed, errTo) == nil && have.Family() == passed.Family() &&
		version.Compare(have, passed) < 0 && version.Compare(passed, to) <= 0
}

// Terms are the rules that a request may set aside.
type Terms struct {
	AnyAge, AnyLine, Uncapped bool
	// Scheduled adds the one rule that binds only the schedule: it goes no further than the desired version.
	Scheduled bool
}

// noteBehind starts and stops the clock of maxDeferral and of the queue.
func noteBehind(item *plan.Item, p *plan.Plan) {
	s := &item.Status
	switch {
	case item.Behind() && s.BehindSince == nil:
		s.BehindSince = p.Time()
	case !item.Behind() && (s.Run == nil || plan.IsUpkeep(s.Run.To)) && !item.HeldBy(v1alpha1.GateTarget):
		s.BehindSince, s.DeferralWarnedAt = nil, nil
	}
}

func finding(reason v1alpha1.Reason, format string, args ...any) *plan.Hold {
	return plan.Waitf(v1alpha1.GateTarget, reason, format, args...)
}

func suspended(field, because string) Choice {
	return Choice{NoTarget: plan.NewHold(v1alpha1.GateSuspendWhen, v1alpha1.ReasonSuspendedByRule, "the "+field+" is suspended: "+because)}
}

// sift keeps the candidates that may be taken now, and says why if there are none. Field is "version" or "revision".
func sift(candidates []string, capped func(string) bool, ripe func(string) time.Time, now time.Time, field string) Choice {
	var choice Choice
	for _, candidate := range candidates {
		switch {
		case capped(candidate):
			choice.NoTarget = cmp.Or(choice.NoTarget, finding(v1alpha1.ReasonCapped, "%s is available, but above spec.%s.upTo", candidate, field))
		case now.Before(ripe(candidate)):
			choice.NoTarget = finding(v1alpha1.ReasonTooYoung, "%s reaches its minimum age at %s", candidate, text.Time(ripe(candidate)))
			choice.NoTarget.Until, choice.NoTarget.Target = ripe(candidate).UTC(), v1alpha1.Values{Version: candidate}
			if field == "revision" {
				choice.NoTarget.Target = v1alpha1.Values{Revision: candidate}
			}
		default:
			choice.Upgrades = append(choice.Upgrades, candidate)
		}
	}
	if len(choice.Upgrades) > 0 {
		choice.NoTarget = nil
	}
	return choice
}

// Match tells whether what a person has typed stands for a target. A version matches in any variant
// unless one is typed. A target also matches by its alias, if it has one.
// A task matches by its bare name too.
func Match(typed, name, alias string) bool {
	if task, isTask := strings.CutPrefix(name, v1alpha1.TaskTarget); isTask {
		return strings.EqualFold(strings.TrimSpace(typed), name) || strings.EqualFold(strings.TrimSpace(typed), task)
	}
	return name != "" && version.Matches(typed, name) || alias != "" && strings.TrimSpace(typed) == alias
}

// MatchIn is the target in v that Match finds, the revision first. It may be empty.
func MatchIn(typed string, v v1alpha1.Values) string {
	switch {
	case Match(typed, v.Revision, v.Pin):
		return v.Revision
	case Match(typed, v.Version, ""):
		return v.Version
	}
	return ""
}

// AliasOn is the alias that a fleet has stored for a target. It is for those who cannot read the revisions.
func AliasOn(fleet *v1alpha1.FleetStatus, name string) string {
	return cmp.Or(plan.TargetOn(fleet, name), &v1alpha1.TargetStatus{}).Pin
}

// Alias is the other name of a target: a revision's value of the policy's pinLabel, or the numbers of a version that a pattern reads.
func (c *Catalog) Alias(name string) string {
	if c.Versions != nil && c.Versions.policy.Pattern != nil {
		if v := c.Versions.parse(name); v.err == nil && !v.Prerelease() {
			return v.Numbers()
		}
	}
	if c.Revisions == nil {
		return ""
	}
	return c.Revisions.pin(c.Revisions.byName[name])
}

// Parse reads a version in the policy's spelling.
func (c *Catalog) Parse(name string) (version.Version, error) {
	if c.Versions == nil {
		return version.Version{}, errors.New("the policy follows no version")
	}
	v := c.Versions.parse(name)
	return v.Version, v.err
}
