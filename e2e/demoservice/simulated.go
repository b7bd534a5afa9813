package demoservice

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const startupTime = time.Second

// The faults that a test can turn on.
type (
	fault any

	brokenVersion     string
	unhealthyInstance instanceName
	unsyncedInstance  instanceName
	brokenInstance    struct {
		instance instanceName
		version  string
	}
)

type incarnation struct {
	uid        types.UID
	generation int64
}

// simulate returns a simulated server's status, and how long it still needs to start.
func (p *provider) simulate(s server, now time.Time) (status, time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := incarnation{s.UID, s.Generation}
	if p.started[id].IsZero() {
		p.started[id] = now
	}
	wait := max(0, p.started[id].Add(startupTime).Sub(now))

	next := status{Version: s.Status.Version, Conditions: slices.Clone(s.Status.Conditions)}
	ready := metav1.Condition{Type: conditionReady, Status: metav1.ConditionFalse, Reason: "Unavailable", ObservedGeneration: s.Generation}
	switch {
	case wait > 0:
		ready.Reason, ready.Message = "Creating", "the server is starting"
	case s.Spec.Release.Broken:
		ready.Message = "the server cannot start with this revision"
	case p.faults[brokenVersion(s.Spec.Version)], p.faults[brokenInstance{s.Spec.Instance, s.Spec.Version}]:
		ready.Message = "the server cannot start with this version"
	case p.faults[unhealthyInstance(s.Spec.Instance)]:
		ready.Message = "the server fails its health check"
	default:
		ready.Status, ready.Reason, next.Version = metav1.ConditionTrue, "Available", s.Spec.Version
	}
	synced := metav1.Condition{Type: conditionSynced, Status: metav1.ConditionTrue, Reason: "ReconcileSuccess", ObservedGeneration: s.Generation}
	if p.faults[unsyncedInstance(s.Spec.Instance)] {
		synced.Status, synced.Reason, synced.Message = metav1.ConditionFalse, "ReconcileError", "the server's settings were refused"
	}
	meta.SetStatusCondition(&next.Conditions, ready)
	meta.SetStatusCondition(&next.Conditions, synced)
	return next, wait
}
