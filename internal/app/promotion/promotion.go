// Package promotion works out what one cluster hands on to the next: caps for what has soaked, and halts for what is bad.
package promotion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Source is one policy in the first cluster. It need not be valid, because its halts count all the same.
type Source struct {
	Policy    *v1alpha1.MaintenancePolicy
	Fleet     *v1alpha1.MaintenanceFleet
	Records   []*v1alpha1.MaintenanceRecord
	Revisions []*cluster.Object
	Now       time.Time
}

// A Patch is the part of the next cluster's policy that promote writes.
type Patch struct {
	// Versions and Revisions are caps. Nil is no cap, and an empty list holds every instance.
	Versions, Revisions []string
	Halts               []v1alpha1.PromotedHalt
}

type manifest struct {
	metav1.TypeMeta
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Version  caps `json:"version,omitzero"`
		Revision caps `json:"revision,omitzero"`
		Rollout  struct {
			Promoted v1alpha1.Promoted `json:"promoted"`
		} `json:"rollout"`
	} `json:"spec"`
}

type caps struct {
	UpTo []string `json:"upTo"`
}

// Manifest is the merge patch for a policy. It lists the halts even if there are none, or it would lift none.
func (p Patch) Manifest(name string) any {
	m := manifest{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindPolicy}}
	m.Metadata.Name, m.Spec.Version.UpTo, m.Spec.Revision.UpTo = name, p.Versions, p.Revisions
	m.Spec.Rollout.Promoted.Halt = append([]v1alpha1.PromotedHalt{}, p.Halts...)
	return m
}

// Soaked lists what has soaked in the waves up to one, or in all, and is neither halted nor blocked.
// It knows of a halt that no tick has seen yet.
func (s Source) Soaked(pol *policy.Policy, lastWave string) (versions, revisions []string, err error) {
	fleet, inForce, halts := s.Fleet.Status, s.inForce(), s.Halts()
	fleet.Targets = slices.DeleteFunc(slices.Clone(fleet.Targets), func(t v1alpha1.TargetStatus) bool {
		return slices.ContainsFunc(halts, func(h v1alpha1.PromotedHalt) bool { return h.Target == "" || inForce.Matches(h.Target, t.Target) })
	})
	return wave.Promotable(pol, fleet, lastWave)
}

// Promote gives the patch that follows an earlier one, which may be empty. With an error it is still safe to use: it only adds halts.
func (s Source) Promote(pol *policy.Policy, lastWave string, before Patch) (Patch, error) {
	versions, revisions, err := s.Soaked(pol, lastWave)
	noWaves := errors.Is(err, wave.ErrNoWaves) && lastWave == ""
	if err != nil && !noWaves && !errors.Is(err, wave.ErrNothingSoaked) {
		return s.AddHalts(before), err
	}
	after := before
	after.Halts = s.halts(before.Halts, func(h v1alpha1.PromotedHalt) bool { return s.lifts(h, slices.Concat(versions, revisions)) })
	if pol.Version != nil && !noWaves {
		after.Versions = replaceCaps(before.Versions, versions, func(typed string) string {
			if v, err := pol.Pattern().ParseTyped(typed); err == nil {
				return wave.LineOf(pol, v)
			}
			return typed
		})
	}
	if pol.Revision != nil && !noWaves {
		after.Revisions = replaceCaps(before.Revisions, revisions, func(name string) string {
			return cmp.Or(s.label(name, cluster.LabelComposition), name)
		})
	}
	return after, nil
}

// AddHalts is for a cluster of which something is not known. It lifts no halt, and moves no cap.
func (s Source) AddHalts(before Patch) Patch {
	before.Halts = s.halts(before.Halts, func(v1alpha1.PromotedHalt) bool { return false })
	return before
}

// Validate refuses a patch that the API server would refuse.
func (p Patch) Validate(name string) error {
	if len(p.Halts) > v1alpha1.MaxPromotedHalts {
		return fmt.Errorf("policy %s has %d halts to promote, and spec.rollout.promoted.halt takes %d; resume or retry old targets",
			name, len(p.Halts), v1alpha1.MaxPromotedHalts)
	}
	return nil
}

// replaceCaps keeps the cap of a release line, or a Composition, in which nothing has soaked. A fleet forgets a target once
// its instances have left it, and the next cluster may still be on its way there.
func replaceCaps(before, soaked []string, lineOf func(string) string) []string {
	after := append([]string{}, soaked...)
	for _, old := range before {
		if !slices.ContainsFunc(soaked, func(name string) bool { return lineOf(name) == lineOf(old) }) {
			after = append(after, old)
		}
	}
	slices.Sort(after)
	return slices.Compact(after)
}

// label reads one of a revision. It is empty for any other target.
func (s Source) label(name, key string) string {
	for _, revision := range s.Revisions {
		if revision.GetName() == name {
			return revision.GetLabels()[key]
		}
	}
	return ""
}
