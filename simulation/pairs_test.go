package simulation_test

import (
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const reachedPrimary = "a primary that followed its replica"

// The instances r0 and r1 are a pair, and so are r2 and r3. The even one is the replica.
var pairs = v1alpha1.Spread{Name: "pair", By: "string(int(instance.metadata.name.substring(1)) / 2)", Order: "int(instance.metadata.name.substring(1)) % 2"}

func partnerOf(name string) string { return fmt.Sprint("r", int(name[1]-'0')^1) }
func isPrimary(name string) bool   { return partnerOf(name) < name }

// checkPairGrant makes sure that a planned run gets no slot while its partner has one.
func (w *world) checkPairGrant(slot v1alpha1.Slot, fleet v1alpha1.FleetStatus) {
	if !w.paired || slices.Contains(w.skips[slot.RequestedBy], v1alpha1.GateSpread) {
		return
	}
	_, name := names.Split(slot.Instance)
	partner := names.Key(partnerOf(name), partnerOf(name))
	// Slots are granted in order, and a later one may be for a run that ignores the groups.
	earlier := fleet.Slots[:slices.IndexFunc(fleet.Slots, func(s v1alpha1.Slot) bool { return s.ID == slot.ID })]
	w.require(5, !slices.ContainsFunc(earlier, func(s v1alpha1.Slot) bool { return s.Instance == partner }), "%s gets a slot while %s has one", name, partner)
}

// checkPartnerIsUp also tells whether the run has a partner to heed.
func (w *world) checkPartnerIsUp(op *operation, name string, run *v1alpha1.Run) bool {
	seen := op.seen[partnerOf(name)]
	if !w.paired || w.skipped(run, v1alpha1.GateSpread) || seen.instance == nil || isStopped(seen.instance) {
		return false
	}
	w.require(5, isReady(seen.running), "%s is written while its partner is not Ready", name)
	return true
}

// checkPairWrite makes sure that an upgrade is written only while its partner is up, and to a primary only after its replica.
func (w *world) checkPairWrite(op *operation, name string, run *v1alpha1.Run) {
	if !w.checkPartnerIsUp(op, name, run) {
		return
	}
	seen, track := op.seen[partnerOf(name)], w.trackOf(run.To)
	partner := seen.instance
	version, due := w.versionOf(seen.versioned), !w.desired || numberOf(desiredOf(partner)) >= numberOf(versionIn(run.To))
	if w.isSide(run.To) {
		version, due = track.versionOf(partner), true
	}
	if isPrimary(name) && due && partner.GetAnnotations()[v1alpha1.AnnotationSuspend] == "" {
		w.reached[reachedPrimary]++
		w.require(1, version != "latest" && numberOf(version) >= numberOf(versionIn(run.To)), "%s takes %s while its replica is on %s", name, versionIn(run.To), version)
	}
}
