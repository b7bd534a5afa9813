// Package functions serves all the steps as one Crossplane function. The kind
// of a step's input says which of them runs.
//
// # What another module may rely on
//
// The names that this package and its sub-packages export are public. Through
// [step.Call] and [Local] they also reach two types of internal packages,
// plan.Plan and policy.Policy. Only this much of those two is public:
//
//   - Of a plan, the fields Now, Mode, Policy.Name, Policy.Spec and Items.
//   - Of each of its Items, the fields Namespace, Name, Status.Version,
//     Status.Revision and Status.Run, and the methods Hold and Wait.
//
// The fields are those that docs/architecture.md lists as stable in the plan's
// JSON. The rest of the two types is internal, and may change in any release.
// That includes every field and method of policy.Policy: read the plan's
// Policy.Spec instead.
package functions
