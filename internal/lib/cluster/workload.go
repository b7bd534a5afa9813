package cluster

import "github.com/function-maintenance/function-maintenance/apis/v1alpha1"

// The kinds that report counts of pods.
var (
	Deployment  = v1alpha1.TypeRef{APIVersion: "apps/v1", Kind: "Deployment"}
	StatefulSet = v1alpha1.TypeRef{APIVersion: "apps/v1", Kind: "StatefulSet"}
	DaemonSet   = v1alpha1.TypeRef{APIVersion: "apps/v1", Kind: "DaemonSet"}
)

// IsWorkload is true of a Deployment, a StatefulSet and a DaemonSet.
func IsWorkload(t v1alpha1.TypeRef) bool {
	t.Plural = ""
	return t == Deployment || t == StatefulSet || t == DaemonSet
}

// PodCounts are what a workload says of its pods.
type PodCounts struct {
	// Wanted is how many it should have, or has if that is more. Updated ones have its present template.
	Wanted, Ready, Updated int64
	// Current is false until its controller has seen the present spec.
	Current bool
}

// Int is the whole number at a path, or 0.
func Int(o *Object, path ...string) int64 {
	n, _ := Field(o, path...).(int64)
	return n
}

// countFields names the fields of a workload's status.
func countFields(o *Object) (pods, ready, updated string) {
	switch TypeOf(o) {
	case DaemonSet:
		return "desiredNumberScheduled", "numberAvailable", "updatedNumberScheduled"
	case Deployment:
		return "replicas", "availableReplicas", "updatedReplicas"
	}
	return "replicas", "readyReplicas", "updatedReplicas"
}

// replicas is how many pods a workload's spec asks for. That of a DaemonSet does not say.
func replicas(o *Object) int64 {
	if Field(o, "spec", "replicas") == nil && TypeOf(o) != DaemonSet {
		return 1
	}
	return Int(o, "spec", "replicas")
}

// PodCountsOf reads a workload. It returns false for any other kind.
func PodCountsOf(o *Object) (PodCounts, bool) {
	if !IsWorkload(TypeOf(o)) {
		return PodCounts{}, false
	}
	pods, ready, updated := countFields(o)
	observed := Int(o, "status", "observedGeneration")
	return PodCounts{
		// A Deployment adds its new pod beside the old ones, which all stay ready if the new one never is.
		Wanted: max(replicas(o), Int(o, "status", pods)),
		Ready:  Int(o, "status", ready), Updated: Int(o, "status", updated),
		Current: observed > 0 && observed >= o.GetGeneration(),
	}, true
}

// SetRolledOut gives a workload the status of one whose pods are all updated and ready.
func SetRolledOut(o *Object) {
	pods, ready, updated := countFields(o)
	wanted := replicas(o)
	if TypeOf(o) == DaemonSet {
		wanted = max(Int(o, "status", pods), 1)
	}
	for _, field := range []string{pods, ready, updated} {
		Set(o, wanted, "status", field)
	}
	Set(o, max(o.GetGeneration(), 1), "status", "observedGeneration")
}
