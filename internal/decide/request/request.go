// Package request turns what people ask for into orders: upgrades on request
// from an instance's annotations, and the requests of one-off Operations from the fleet.
package request

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// maxLive bounds the work that requests add to each tick.
	maxLive = 20
	// maxStored bounds the fleet.
	maxStored = 100
	// KeepExpired is how long the fleet shows a request after it expired.
	KeepExpired = 7 * 24 * time.Hour
	// listedWithin is how long a tick may take to list an edit from before a request. A later edit waits for its window.
	listedWithin = 5 * time.Minute
)

// A Live request may still start runs, or has some in flight.
type Live struct {
	*policy.Request
	Stored *v1alpha1.Request
}

// Open tells whether the request may start runs.
func (l Live) Open(now time.Time) bool {
	return !l.Stored.Cancelled && !l.Stored.Finished && now.Before(l.Expires)
}

// Of lists the live requests of a plan, the newest first.
func Of(p *plan.Plan, pol *policy.Policy) []Live {
	var live []Live
	for i := range slices.Backward(p.Fleet.Status.Requests) {
		stored := &p.Fleet.Status.Requests[i]
		compiled, err := pol.CompileStored(stored.RequestSpec)
		if err != nil {
			continue // It was valid when it was stored, so somebody has edited the fleet.
		}
		l := Live{Request: compiled, Stored: stored}
		if l.Open(p.Now) || underWay(stored) {
			live = append(live, l)
		}
	}
	return live
}

func underWay(r *v1alpha1.Request) bool { return r.Progress.InFlight+r.Progress.Pending > 0 }

// Tidy applies the CLI's cancellations, and drops what expired long ago. An unchanged hotfix that has ended loses its list at once.
func Tidy(p *plan.Plan, pol *policy.Policy) {
	requests := &p.Fleet.Status.Requests
	for i := range *requests {
		stored := &(*requests)[i]
		stored.Cancelled = stored.Cancelled || slices.Contains(p.Fleet.Spec.Cancel, stored.Name)
		if stored.Task != nil && !stored.Finished && pol.TaskTyped(stored.Task.Name) == nil {
			// Nothing counts its progress any more, and it must not spring to life if the name comes back.
			stored.Cancelled, stored.Progress.Pending, stored.Progress.InFlight, stored.Progress.Held = true, 0, 0, 0
		}
		if closed := stored.Cancelled || stored.Finished || expiredFor(*stored, p, pol) >= 0; closed && !underWay(stored) {
			stored.RequestSpec = withoutList(stored.RequestSpec)
		}
	}
	*requests = slices.DeleteFunc(*requests, func(r v1alpha1.Request) bool { return expiredFor(r, p, pol) > KeepExpired })
}

func expiredFor(r v1alpha1.Request, p *plan.Plan, pol *policy.Policy) time.Duration {
	expires, _ := schedule.ParseUntil(r.Expires, pol.Zone)
	return p.Now.Sub(expires)
}

// Admit puts a one-off Operation's request on the fleet. One that is there already changes nothing.
func Admit(p *plan.Plan, pol *policy.Policy) error {
	spec := policy.Marked(*p.Request)
	request, err := pol.CompileRequest(spec)
	if err != nil {
		return err
	}
	requests := &p.Fleet.Status.Requests
	at := slices.IndexFunc(*requests, func(r v1alpha1.Request) bool { return r.Name == spec.Name })
	switch {
	case spec.Cancel && at < 0:
		return fmt.Errorf("request.name: fleet %s has no request %q to cancel", pol.Name, spec.Name)
	case spec.Cancel:
		p.Admitted, (*requests)[at].Cancelled = !(*requests)[at].Cancelled, true
		return nil
	case at >= 0 && !sameRequest((*requests)[at], spec):
		return fmt.Errorf("request.name: fleet %s has a different request named %q; give this one a new name", pol.Name, spec.Name)
	case at >= 0, !p.Now.Before(request.Expires):
		return nil
	case slices.Contains(p.Fleet.Spec.Cancel, spec.Name):
		return fmt.Errorf("request.name: %q is cancelled in spec.cancel of fleet %s; give this request a new name", spec.Name, pol.Name)
	case len(Of(p, pol)) >= maxLive:
		return fmt.Errorf("fleet %s has %d open requests, which is the limit; cancel one", pol.Name, maxLive)
	}
	if len(*requests) >= maxStored || lacksRoom(*requests, spec) {
		// Only an expired request can be forgotten: any other would run again if Git applied it again.
		if *requests = slices.DeleteFunc(*requests, func(r v1alpha1.Request) bool { return expiredFor(r, p, pol) >= 0 }); len(*requests) >= maxStored {
			return fmt.Errorf("fleet %s has %d requests that have not expired, which is the limit", pol.Name, maxStored)
		}
	}
	if lacksRoom(*requests, spec) {
		return fmt.Errorf("fleet %s has no room for this request; use a selector in place of a long list of instances, "+
			"or wait until an earlier request has expired", pol.Name)
	}
	if err := checkRoomForList(*requests, spec, pol); err != nil {
		return err
	}
	*requests = append(*requests, v1alpha1.Request{RequestSpec: spec, StoredAt: *p.Time(), UnchangedDigest: digestOf(spec)})
	p.Admitted = true
	return nil
}

// lacksRoom keeps the last quarter for rollbacks and restores, which must be possible whatever else was asked for.
func lacksRoom(stored []v1alpha1.Request, spec v1alpha1.RequestSpec) bool {
	room := plan.MaxRequestBytes
	if spec.Rollback == nil && spec.Restore == nil {
		room -= room / 4
	}
	for _, r := range stored {
		r.RequestSpec = withoutList(r.RequestSpec) // The lists have a room of their own.
		room -= size.Of(r) + len(",")
	}
	return size.Of(withoutList(spec)) > room
}

// sameRequest leaves out who asks.
func sameRequest(a v1alpha1.Request, b v1alpha1.RequestSpec) bool {
	a.By = b.By
	return plan.Fingerprint(withoutList(a.RequestSpec)) == plan.Fingerprint(withoutList(b)) && a.UnchangedDigest == digestOf(b)
}

// Own is the live request of a one-off Operation.
func Own(p *plan.Plan, pol *policy.Policy) (Live, bool) {
	for _, l := range Of(p, pol) {
		if p.Request != nil && !p.Request.Cancel && l.Spec.Name == p.Request.Name {
			return l, true
		}
	}
	return Live{}, false
}

// Order gives each instance the runs that the fleet's requests want of it.
func Order(p *plan.Plan, pol *policy.Policy, catalog *target.Catalog) {
	for _, request := range Of(p, pol) {
		for _, item := range p.Items {
			if run := item.Status.Run; run != nil && run.RequestedBy == request.By() {
				// A rollback that is written still needs its hooks, or the instance may stay down.
				goingBack := run.Phase == v1alpha1.PhaseRollingBack || run.Kind == v1alpha1.RunRollback && run.WrittenAt != nil
				if request.Stored.Cancelled && run.Phase != v1alpha1.PhaseRestoring && !goingBack {
					item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonCancelled, "request "+request.Spec.Name+" was cancelled")
				}
				continue
			}
			served := item.Record.Requests[request.By()]
			if served == nil || !request.Open(p.Now) {
				continue
			}
			if leftOut := request.place(pol, item, served, catalog); p.Request != nil && p.Request.Name == request.Spec.Name {
				item.LeftOut = leftOut
			}
		}
	}
	if pol.Backup != nil && pol.Backup.K8up == nil {
		for _, item := range p.Items {
			rollBackFirst(item.Orders)
		}
	}
}

// rollBackFirst moves a rollback ahead of a newer restore beside the instance, which would not bring the service back.
func rollBackFirst(orders []plan.Order) {
	first := func(kind v1alpha1.RunKind) int {
		return slices.IndexFunc(orders, func(o plan.Order) bool { return o.Kind == kind })
	}
	if restore, rollback := first(v1alpha1.RunRestore), first(v1alpha1.RunRollback); restore >= 0 && rollback > restore {
		order := orders[rollback]
		copy(orders[restore+1:], orders[restore:rollback])
		orders[restore] = order
	}
}

// place gives an instance the request's order, or says why it is left out.
func (l Live) place(pol *policy.Policy, item *plan.Item, served *plan.Served, catalog *target.Catalog) (leftOut string) {
	order := plan.Order{By: l.By(), Justification: l.Spec.Reason, Skip: l.Skip}
	switch {
	case l.Spec.Rehearse != nil:
		return l.rehearse(item, catalog)
	case served.Outcome != "":
		return "its run for this request ended as " + string(served.Outcome)
	case l.Spec.Hotfix != nil:
		order.Kind = v1alpha1.RunUpgrade
		order.To, leftOut = l.hotfix(item, catalog)
		if l.Unchanged && leftOut == "" {
			order.Skip, order.Note, leftOut = plan.UnchangedSkips(l.Skip), unchangedNote, l.whyNotUnchanged(served, order.To)
		}
		if leftOut == "" && slices.Contains(l.Skip, v1alpha1.GateHalt) && !l.goesForwardAgain(item, order.To) {
			leftOut = "the request skips Halt, which is only for taking a failed instance back to the target of its failed run"
		}
	case l.Task != nil:
		order.Kind, order.To = v1alpha1.RunTask, v1alpha1.Values{Task: l.Task.Name}
	case l.Spec.Reconfigure != nil:
		next, found := pol.NextSettings(item, l.Stored.StoredAt.Add(listedWithin))
		if !found {
			return "none of its settings is pending, or all that are pending are held"
		}
		order.Kind, order.To = next.Kind, next.To
	case l.Spec.Restore != nil:
		order.Kind, order.Source = v1alpha1.RunRestore, l.Stored.Source
	case served.Undo == nil:
		return "its history has no such upgrade"
	case served.OrHotfix != nil:
		return whyUnclear(pol, item, served)
	case !item.Runs(served.Undo.To):
		return "it is no longer on " + plan.Describe(served.Undo.To)
	default:
		order.Kind, order.To, order.Backup = v1alpha1.RunRollback, served.Undo.From, served.Backup
		leftOut = l.whyNotBack(pol, served.Undo.From, served.Undo.To)
	}
	if leftOut == "" {
		item.Orders = append(item.Orders, order)
	}
	return leftOut
}

// goesForwardAgain tells whether an instance had failed when the request was stored, in a run that was about the same target.
func (l Live) goesForwardAgain(item *plan.Item, to v1alpha1.Values) bool {
	failure, failed := item.Status.Failure, item.Record.Failed
	if failure == nil || failed == nil || l.Stored.StoredAt.Before(&failure.At) {
		return false
	}
	return slices.Contains(plan.Targets(failed.New), cmp.Or(to.Revision, to.Version))
}
