package plan

import "github.com/function-maintenance/function-maintenance/apis/v1alpha1"

// TenantRequest is the one behind the instance's orders by annotation, or nil. Only one of the two kinds is pending at a time.
func (i *Item) TenantRequest() *v1alpha1.UpgradeRequest {
	if due := i.Status.DueRequest; due.Pending() {
		return &due.UpgradeRequest
	}
	return i.Status.Request
}

// AsksForDueUpgrade is true while a tenant's request for what is due has an upgrade left.
func (i *Item) AsksForDueUpgrade() bool {
	return i.Status.DueRequest.Pending() && len(i.Status.DueRequest.Upgrades) > 0
}

// AwaitedUpgrade is the hold of an upgrade on request whose time has yet to come, or nil.
func (i *Item) AwaitedUpgrade() *Hold {
	return i.FirstHold(func(h Hold) bool { return h.Gate == v1alpha1.GateRequest && h.Is(v1alpha1.ReasonScheduled) })
}

// OnlyIfDue is true of the requesters who get a task only while it is due.
func OnlyIfDue(by string) bool { return by == v1alpha1.BySchedule || by == v1alpha1.ByAnnotation }
