package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// CanarySoak is how long the first instance must be healthy on a target, where a policy has no waves.
const CanarySoak = time.Hour

// ArrivalCure is what a policy needs for which CanShowArrival is false.
const ArrivalCure = "add the status field with the running version to spec.version of the policy, " +
	"such as: running: instance.status.version. " +
	"To do without, add this to spec.verify: assumeArrival: true"

// CanShowArrival is false if a new version would be known to run only where a tick happens to see the restart.
func (p *Policy) CanShowArrival() bool {
	v := p.Version
	return v == nil || p.Verify.AssumeArrival || v.Running != nil || p.Verify.ChecksTarget ||
		cluster.IsWorkload(cmp.Or(v.Holder, &Related{Type: p.Spec.Instances.TypeRef}).Type) && v.Field.InPodTemplate() ||
		slices.ContainsFunc(p.Verify.Composed, func(kind v1alpha1.ComposedKind) bool { return cluster.IsWorkload(kind.TypeRef) })
}

// InPodTemplate is true of a field whose change makes a workload replace its pods.
func (p FieldPath) InPodTemplate() bool { return len(p) > 2 && p[0] == "spec" && p[1] == "template" }

// ShortenedSoak is a soak as a hotfix or a security fix leaves it. The target may be nil.
func ShortenedSoak(usual time.Duration, t *v1alpha1.TargetStatus) time.Duration {
	if t == nil || t.SoakAtMost == nil {
		return usual
	}
	return min(usual, t.SoakAtMost.Duration)
}

// WaveIndex is 0 without waves, and -1 for an instance to which no tick has given a wave yet.
func (r *Rollout) WaveIndex(name string) int {
	if len(r.Waves) == 0 {
		return 0
	}
	return slices.IndexFunc(r.Waves, func(w Wave) bool { return w.Name == name })
}

// CanarySoakIn says how long one instance of a wave must have a target alone, and whether one must.
// It stands in for the waves just before it that have proved nothing, or for a policy's lack of waves.
func (p *Policy) CanarySoakIn(wave string, t *v1alpha1.TargetStatus) (soak time.Duration, needed bool) {
	if len(p.Rollout.Waves) == 0 {
		return ShortenedSoak(CanarySoak, t), true
	}
	for _, earlier := range cmp.Or(t, &v1alpha1.TargetStatus{}).Waves {
		switch {
		case earlier.Name == wave:
			return ShortenedSoak(soak, t), needed
		case !earlier.Soaked:
			return 0, false
		case earlier.Unproven == "":
			soak, needed = 0, false
		default:
			soak, needed = max(soak, p.WaveNamed(earlier.Name).Soak), true
		}
	}
	return 0, false
}

// SoakAndWatch are those of a change to a target, on an instance of a wave. The target may be nil.
func (p *Policy) SoakAndWatch(wave string, t *v1alpha1.TargetStatus) (soak, watch time.Duration) {
	asCanary, _ := p.CanarySoakIn(wave, t)
	soak = max(asCanary, ShortenedSoak(p.WaveNamed(wave).Soak, t))
	return soak, max(soak, p.Verify.WatchFor)
}
