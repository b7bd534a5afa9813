package demoservice

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/e2e/database"
)

// probePeriod is how often a real server is asked for its health, and started again if it has crashed.
const probePeriod = 3 * time.Second

// run makes a real server match its spec, and returns what the server itself says.
func (p *provider) run(ctx context.Context, s server) status {
	next := status{Version: s.Status.Version, Replicas: 1, Conditions: slices.Clone(s.Status.Conditions)}
	ready := metav1.Condition{Type: conditionReady, Status: metav1.ConditionFalse, ObservedGeneration: s.Generation}
	switch process, err := p.realServer(ctx, s); {
	case err != nil:
		ready.Reason, ready.Message = "Unavailable", err.Error()
	case s.Spec.Stopped:
		process.Stop()
		ready.Reason, ready.Message, next.Replicas = "Stopped", "the server is scaled to zero", 0
	default:
		if version, err := process.Run(ctx, s.Spec.Version); err != nil {
			ready.Reason, ready.Message = "Unavailable", err.Error()
		} else {
			ready.Status, ready.Reason, next.Version = metav1.ConditionTrue, "Available", version
		}
	}
	meta.SetStatusCondition(&next.Conditions, ready)
	meta.SetStatusCondition(&next.Conditions, metav1.Condition{
		Type: conditionSynced, Status: metav1.ConditionTrue, Reason: "ReconcileSuccess", ObservedGeneration: s.Generation,
	})
	return next
}

func (p *provider) realServer(ctx context.Context, s server) (_ *database.Server, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := types.NamespacedName{Namespace: s.Namespace, Name: s.Name}
	if p.running[name] == nil {
		p.running[name], err = p.databases.Create(ctx, s.Spec.Instance.Namespace, s.Spec.Engine)
	}
	return p.running[name], err
}

// remove ends the real server of an object that is gone, if it had one.
func (p *provider) remove(name types.NamespacedName) {
	p.mu.Lock()
	process := p.running[name]
	delete(p.running, name)
	p.mu.Unlock()
	if process != nil {
		process.Remove()
	}
}
