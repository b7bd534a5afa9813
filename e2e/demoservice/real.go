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
	next := status{Version: s.Status.Version, Replicas: 1, RestoredFrom: s.Status.RestoredFrom, Conditions: slices.Clone(s.Status.Conditions)}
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
		} else if err := restore(ctx, process, s.Spec); err != nil {
			ready.Reason, ready.Message = "RestoreFailed", err.Error()
		} else {
			ready.Status, ready.Reason, next.Version, next.RestoredFrom = metav1.ConditionTrue, "Available", version, s.Spec.RestoreFrom
		}
	}
	meta.SetStatusCondition(&next.Conditions, ready)
	meta.SetStatusCondition(&next.Conditions, metav1.Condition{
		Type: conditionSynced, Status: metav1.ConditionTrue, Reason: "ReconcileSuccess", ObservedGeneration: s.Generation,
	})
	return next
}

func restore(ctx context.Context, process *database.Server, spec serverSpec) error {
	if spec.RestoreFrom == "" {
		return nil
	}
	return process.Restore(ctx, spec.Instance.Namespace, spec.RestoreFrom)
}

func (p *provider) realServer(ctx context.Context, s server) (_ *database.Server, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := types.NamespacedName{Namespace: s.Namespace, Name: s.Name}
	if p.running[name] == nil {
		key := s.Spec.Instance.Namespace
		if first := p.databases.Server(key); s.Spec.RestoreFrom != "" || first != nil && first.Engine != s.Spec.Engine {
			key = database.CopyKey(key, s.Spec.Instance.Name)
		}
		if p.running[name], err = p.databases.Create(ctx, key, s.Spec.Engine); err == nil && s.Spec.PgUpgrade {
			p.running[name].UsePgUpgrade()
		}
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
