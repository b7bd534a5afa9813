package policy

import (
	"encoding/json"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// maxLastValid leaves a fleet the room for its slots and its targets.
const maxLastValid = 128 << 10

// Abridge is a valid spec as a fleet stores it, or nothing if that is too large.
// No source is asked on behalf of the stored spec, so their addresses, which may hold a token, are left out.
func Abridge(valid v1alpha1.PolicySpec) string {
	spec := valid.DeepCopy()
	spec.Rollout.Exported.Blocked = nil // The records have them.
	if spec.Operations != nil {
		spec.Operations.Steps = nil
	}
	if v := spec.Version; v != nil {
		if v.Source.Helm != nil {
			v.Source.Helm.URL = "https://left-out.invalid"
		}
		if v.Source.OCI != nil {
			v.Source.OCI.Repository = "left-out.invalid/source"
		}
		if v.EndOfLife != nil {
			v.EndOfLife.URL = ""
		}
		if v.Advisories != nil && v.Advisories.OSV != nil {
			v.Advisories.OSV.URL = ""
		}
	}
	encoded, err := json.Marshal(spec)
	if err != nil || len(encoded) > maxLastValid {
		return ""
	}
	return string(encoded)
}

// LastValidSpec reads what Abridge has made. It is false if the fleet has none.
func LastValidSpec(fleet v1alpha1.FleetStatus) (spec v1alpha1.PolicySpec, _ bool) {
	stored := fleet.LastValidPolicy.Spec
	ok := stored != "" && json.Unmarshal([]byte(stored), &spec) == nil
	return spec, ok
}

// LastValid is the policy on which runs go on while the one in the cluster is invalid. It is nil if the fleet has none.
// Whatever in the invalid spec only stops things still counts, because it may be the answer to an incident.
func (c *Cache) LastValid(name string, fleet v1alpha1.FleetStatus, invalid v1alpha1.PolicySpec) *Policy {
	spec, ok := LastValidSpec(fleet)
	if !ok {
		return nil
	}
	spec.Suspend = spec.Suspend || invalid.Suspend
	if Observes(invalid) {
		spec.Mode = invalid.Mode
	}
	halted := spec
	halted.Rollout.Halt = union(spec.Rollout.Halt, invalid.Rollout.Halt)
	halted.Rollout.Promoted.Halt = union(spec.Rollout.Promoted.Halt, invalid.Rollout.Promoted.Halt)
	if p, err := c.Compile(name, halted); err == nil {
		return p
	}
	p, _ := c.Compile(name, spec)
	return p
}

func union[T comparable](some, more []T) []T {
	all := slices.Clone(some)
	for _, entry := range more {
		if !slices.Contains(all, entry) {
			all = append(all, entry)
		}
	}
	return all
}

// Observes tells whether a spec, valid or not, has mode: Observe.
func Observes(spec v1alpha1.PolicySpec) bool {
	_, observes := text.OneOf(spec.Mode, "Observe")
	return observes
}
