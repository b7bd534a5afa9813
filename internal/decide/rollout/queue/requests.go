package queue

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// tally counts how far each request has come.
func (q *queue) tally() {
	for _, request := range q.Requests {
		if q.Plan.Partial() && slices.ContainsFunc(q.Plan.Items, func(item *plan.Item) bool {
			return item.Untouched && item.Record.Requests[request.By()] != nil
		}) {
			continue
		}
		var progress v1alpha1.RequestProgress
		for _, item := range q.Plan.Items {
			if request.Spec.Rehearse != nil {
				q.tallyRehearsal(&progress, item, request)
			} else {
				q.tallyItem(&progress, item, request)
			}
		}
		request.Stored.Progress = progress
		// A hotfix stays open for instances that resume, or appear, before it expires.
		done := request.Spec.Hotfix == nil && progress.Pending+progress.InFlight+progress.Held == 0
		if request.Unchanged {
			done = progress.Succeeded > 0 && int(progress.Succeeded) == len(request.Spec.Hotfix.Unchanged)
		}
		if done && q.Plan.Can.Oversee() {
			request.Stored.Finished = true
		}
	}
}

func (q *queue) tallyItem(progress *v1alpha1.RequestProgress, item *plan.Item, request request.Live) {
	run, served := item.Status.Run, item.Record.Requests[request.By()]
	order, ordered := item.OrderBy(request.By())
	switch {
	case run != nil && run.RequestedBy == request.By():
		progress.InFlight++
	case served == nil:
	case served.Outcome == v1alpha1.OutcomeSucceeded:
		progress.Succeeded++
	case served.Outcome == v1alpha1.OutcomeReverted:
		progress.Failed++
		progress.Reverted++
	case served.Outcome != "":
		progress.Failed++
	case !ordered && served.Outdated != "":
		progress.Held++
	case !ordered:
		// An upgrade in flight will have to be rolled back too.
		if request.Spec.Rollback != nil && request.Open(q.Plan.Now) && run != nil && run.Kind == v1alpha1.RunUpgrade {
			progress.Pending++
		}
	default:
		if hold := q.Exclusion(item, order); hold == nil {
			progress.Pending++
		} else if hold.Is(v1alpha1.ReasonRolloutHalted, v1alpha1.ReasonStateLost) {
			progress.Halted++
		} else {
			progress.Held++
		}
	}
}

func (q *queue) tallyRehearsal(progress *v1alpha1.RequestProgress, item *plan.Item, request request.Live) {
	past, ordered := item.Rehearsals().ForRequest(request.By()), item.Rehearsals().AskedBy(request.By())
	switch r := item.Status.Rehearsal; {
	case r != nil && r.Run.RequestedBy == request.By():
		progress.InFlight++
	case past != nil && past.Outcome == v1alpha1.RehearsalPassed:
		progress.Succeeded++
	case past != nil:
		progress.Failed++
	case ordered && assess.KeepsFromRehearsal(item, request.Skip) != nil:
		progress.Held++
	case ordered:
		progress.Pending++
	}
}
