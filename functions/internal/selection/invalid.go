package selection

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// goOnWith lets runs end on a valid spec although the policy has a fault. Without such a spec the plan stands still.
func goOnWith(c *step.Call, valid *policy.Policy, fault string) {
	p := c.Plan
	// A request would be judged by rules that its author has just replaced.
	if valid == nil || p.Request != nil {
		p.StandStill(v1alpha1.ReasonInvalidPolicy, fmt.Sprintf("policy %s is invalid, so nothing is changed: %s", p.Policy.Name, fault))
		return
	}
	c.Policy, p.Policy.Spec, p.SkipIdle = valid, valid.Spec, false
	p.Policy.Invalid = fmt.Sprintf("policy %s is invalid, so no upgrade is made, and runs in flight end on its last valid spec: %s", p.Policy.Name, fault)
}

// refuseRehearsal is for the one fault that only an instance shows: its kind is cluster-scoped.
func (r *reader) refuseRehearsal() {
	spec := r.Policy.Spec
	spec.Rehearsal = nil
	valid, _ := policy.Compile(r.Policy.Name, spec)
	goOnWith(r.Call, valid, "spec.rehearsal: "+policy.NoCleanUp)
	r.gatherer.Policy = r.Policy
}

// holdUpgrades does not repeat the fault, because a tenant reads the record and the policy may name other tenants.
func holdUpgrades(p *plan.Plan) {
	for _, item := range p.Items {
		item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonInvalidPolicy,
			"policy "+p.Policy.Name+" is invalid, so no upgrade is made until it is mended; its MaintenanceFleet names the field")
	}
}

// keepValidSpec stores the policy on the fleet.
func (r *reader) keepValidSpec() {
	p := r.Plan
	// A policy that has come back looks for newer records until it has taken them all over.
	if p.Can.Oversee() && (!r.cameBack || !r.tookOver && !p.Partial()) {
		p.Fleet.Status.LastValidPolicy = v1alpha1.LastValidPolicy{UID: p.Policy.UID, Spec: policy.Abridge(p.Policy.Spec)}
	}
}
