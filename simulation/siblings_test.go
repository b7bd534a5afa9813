package simulation_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// This file has the tenants' other services. They are plain, because they are there only to meet the first in the groups of calendars.

const labelTeam, otherTeam = "team", "other"

// siblingKinds are keyed by their policies' names.
var siblingKinds = map[string]v1alpha1.TypeRef{
	"postgres": {APIVersion: redis.APIVersion, Kind: "Postgres"},
	"keycloak": {APIVersion: redis.APIVersion, Kind: "Keycloak"},
}

func isSibling(policy string) bool { return siblingKinds[policy].Kind != "" }

// A sibling is a policy for another kind. Its instances have the names of their tenants.
type sibling struct {
	name    string
	tenants []string
	rules   rules
	// published has the true time of each release. The last is the one on offer.
	published           []time.Time
	editedAt            time.Time
	tickSpec, watchSpec opsv1alpha1.OperationSpec
}

func siblingRelease(policy string, number int) string {
	return fmt.Sprintf("%d.0.%d", map[string]int{"postgres": 16, "keycloak": 26}[policy], number)
}

func (s *sibling) offered() string { return siblingRelease(s.name, len(s.published)) }

func (w *world) dealSiblings() {
	for _, name := range []string{"postgres", "keycloak"}[:pick(w, 1, 1, 2)] {
		s := &sibling{name: name, tenants: w.instances[:2+w.IntN(2)],
			rules: rules{budget: 1 + w.IntN(2), atOnce: w.chance(75), mornings: w.chance(20), proof: byRunning}}
		w.siblings = append(w.siblings, s)
		for _, tenant := range s.tenants {
			o := newObject(siblingKinds[name], tenant, tenant, map[string]any{"version": siblingRelease(name, 0)})
			o.SetLabels(map[string]string{"name": tenant})
			w.put(o)
			w.reconcileSibling(s, tenant)
		}
		w.releaseFor(s)
	}
}

func (w *world) releaseFor(s *sibling) {
	s.published, s.editedAt = append(s.published, w.now), w.now
	w.broken[s.offered()], s.rules.versions = !w.calm && w.chance(15), []string{s.offered()}
	w.log("%s gets %s, which is broken: %t; its policy is %+v", s.name, s.offered(), w.broken[s.offered()], s.rules)
	spec := s.rules.spec(shape{})
	spec.Instances.TypeRef, spec.Version.Source.List = siblingKinds[s.name], []v1alpha1.ListedVersion{{Version: s.offered()}}
	o := cluster.Update(cluster.Policy, "", s.name, types.UID("policy-"+s.name), "")
	o.SetLabels(map[string]string{labelTeam: otherTeam})
	must(0, cluster.SetJSON(o, "spec", spec))
	w.put(o)
	pol := must(policies.Compile(s.name, spec))
	s.tickSpec, s.watchSpec = tickOf(pol), pipeline.Watches(pol, pipeline.Options{})[0].Spec.OperationTemplate.Spec
}

func (w *world) reconcileSibling(s *sibling, tenant string) {
	o := w.instanceUnder(s.name, tenant)
	version := cluster.String(o, "spec", "version")
	w.report(o, !w.broken[version], map[string]any{"version": version})
}

func (w *world) reconcileSiblings() {
	for _, s := range w.siblings {
		for _, tenant := range s.tenants {
			if w.calm || w.chance(75) {
				w.reconcileSibling(s, tenant)
			}
		}
	}
}

// siblingOf is the one whose instance or record an object is, or nil.
func (w *world) siblingOf(o *cluster.Object) *sibling {
	for _, s := range w.siblings {
		if t := cluster.TypeOf(o); t == siblingKinds[s.name] || t == cluster.Record && strings.HasPrefix(o.GetName(), s.name+".") {
			return s
		}
	}
	return nil
}

// activePolicies are those that change instances.
func (w *world) activePolicies() []string {
	all := []string{w.policyName}
	if w.twoPolicies {
		all = append(all, addon)
	}
	for _, s := range w.siblings {
		all = append(all, s.name)
	}
	return all
}

// instanceUnder and recordUnder take the name of any policy, also a former one.
func (w *world) instanceUnder(policy, tenant string) *cluster.Object {
	if isSibling(policy) {
		return w.view(cluster.Update(siblingKinds[policy], tenant, tenant, "", ""))
	}
	return w.service(tenant).instance
}

func (w *world) recordUnder(policy, tenant string) *v1alpha1.MaintenanceRecord {
	if policy == w.policyName || policy == w.formerName {
		return w.record(tenant)
	}
	return convert[v1alpha1.MaintenanceRecord](w, w.view(cluster.Update(cluster.Record, tenant, names.Record(policy, tenant), "", "")))
}

func (w *world) tickSibling(s *sibling) *operation { return w.startFor(s.name, s.name, s.tickSpec) }

// tickSiblings returns how many writes they had.
func (w *world) tickSiblings() (writes int) {
	for _, s := range w.siblings {
		tick := w.tickSibling(s)
		w.checkWaitsQuietly(s, tick)
		writes += tick.output.Writes
	}
	return writes
}

func (w *world) othersHaveSlots() bool {
	return w.addonHasSlots() || slices.ContainsFunc(w.siblings, func(s *sibling) bool { return len(w.fleetOf(s.name).Status.Slots) > 0 })
}

// moveSiblings is one step of a storm. CronOperations with one schedule begin at once, and that is when two policies race for a group.
func (w *world) moveSiblings() {
	switch s := pick(w, w.siblings...); {
	case w.chance(6):
		w.releaseFor(s)
	case !w.hasLost && len(w.fleetOf(s.name).Status.Slots) > 0 && w.chance(3):
		w.loseFleetOf(s)
	case w.chance(35):
		w.tickSibling(s)
	default:
		ticks := []func(){func() { w.tick() }, func() { w.tickSiblings() }}
		if w.twoPolicies {
			ticks = append(ticks, func() { w.tickAddon() })
		}
		for _, i := range w.Perm(len(ticks)) {
			ticks[i]()
		}
	}
}

func (w *world) loseFleetOf(s *sibling) {
	quietly := w.chance(50)
	w.lose("the fleet of "+s.name+" is deleted", quietly)
	for _, slot := range w.fleetOf(s.name).Status.Slots {
		w.lostRuns[slot.ID] = lostRun{surprised: !quietly}
	}
	w.delete(w.get(cluster.Fleet, "", s.name))
}

// attendSiblings does what a loss asks of a person.
func (w *world) attendSiblings() {
	for _, s := range w.siblings {
		if fleet := w.fleetOf(s.name).Status; fleet.StateLostAt != nil {
			w.follow(fleet.Message, resume)
		}
		for _, tenant := range s.tenants {
			if status := w.recordUnder(s.name, tenant).Status; status.Run == nil && status.UnknownStamp != nil {
				w.follow(w.explained(status.Message), retry)
			}
		}
	}
}

// siblingLacks says which instance has yet to get a release. It is empty if all have that or a later one.
func (w *world) siblingLacks(s *sibling, release int) string {
	for _, tenant := range s.tenants {
		runs, status := cluster.String(w.instanceUnder(s.name, tenant), "status", "version"), w.recordUnder(s.name, tenant).Status
		if numberOf(runs) < release || numberOf(runs) == release && status.Run != nil && versionIn(status.Run.To) == runs {
			return fmt.Sprintf("the %s of %s is on %s, %s %s: %s", s.name, tenant, runs, status.Phase, status.Reason, status.Message)
		}
	}
	return ""
}
