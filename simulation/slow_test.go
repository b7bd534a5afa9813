package simulation_test

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	reachedDeferred       = "a tick that had no time for all its writes"
	reachedPartial        = "a tick that had no time for all expressions"
	reachedPartialRepairs = "a rollback or a restore that moved on in such a tick"
)

// slowness is how little time the attempt that now runs has.
type slowness struct {
	// deadline is zero outside an attempt. Each look at the clock in Select takes perLook, which adds up to looked.
	deadline        time.Time
	perLook, looked time.Duration
	selecting       bool
}

// An attemptContext has a deadline on the world's clock.
type attemptContext struct {
	context.Context //nolint:containedctx // It is one.
	deadline        time.Time
}

func (c attemptContext) Deadline() (time.Time, bool) { return c.deadline, true }

// beginAttempt leaves some ticks only the last moments of their two minutes, as if Crossplane had needed the rest to read the fleet.
func (w *world) beginAttempt(op *operation) context.Context {
	if !w.slow {
		return context.Background()
	}
	w.slowness = slowness{deadline: w.clock().Add(ledger.AttemptTimeout)}
	if !w.calm && w.chance(50) {
		left := pick(w, 400*time.Millisecond, 800*time.Millisecond, 2*time.Second)
		w.slowness = slowness{deadline: w.clock().Add(left), perLook: pick(w, 0, left/60, left/30, left/15)}
		w.log("%s has %s left, and an expression takes %s", op.name, left, w.perLook)
	}
	return attemptContext{context.Background(), w.deadline}
}

// functionClock is the only one that shows how long an expression takes.
func (w *world) functionClock() time.Time {
	now := w.clock().Add(w.looked)
	if w.selecting {
		w.looked += w.perLook
	}
	return now
}

// costly has the same value as an expression, and takes long enough to be metered.
func costly(e v1alpha1.Expression, otherwise string) v1alpha1.Expression {
	return "lists.range(60).all(i, i >= 0) ? (" + e + ") : " + v1alpha1.Expression(otherwise)
}

// makeCostly also adds a rule that no memory can spare a tick, because it reads the time.
func makeCostly(spec *v1alpha1.PolicySpec) {
	spec.Notices = append(spec.Notices, v1alpha1.NoticeRule{Name: "never",
		Expression: costly("instance.metadata.name == string(now)", "false")})
	for _, checks := range [][]v1alpha1.Check{spec.Verify.Checks, spec.Preflight} {
		for i := range checks {
			checks[i].Expression = costly(checks[i].Expression, "false")
		}
	}
	for i, rule := range spec.SuspendWhen {
		spec.SuspendWhen[i].Expression = costly(rule.Expression, "false")
	}
	for i, spread := range spec.Rollout.Spread {
		spec.Rollout.Spread[i].By = costly(spread.By, "''")
	}
}

// didLess is true of a tick that has left work to the next ones.
func didLess(op *operation) bool { return op.output.Deferred+op.output.Unread > 0 }

// checkShortage makes sure that a tick which has not read all says so, and that no record has an answer that was never given.
func (w *world) checkShortage(op *operation) {
	if !w.slow {
		return
	}
	partial := op.output.Unread > 0 && op.isTick
	for milestone, is := range map[string]bool{reachedDeferred: op.output.Deferred > 0, reachedPartial: partial} {
		if is {
			w.acted[wordSlow], w.reached[milestone] = true, 1
		}
	}
	for _, write := range op.writes {
		switch kind := write.GetKind(); {
		case kind == v1alpha1.KindFleet && partial:
			status := convert[v1alpha1.MaintenanceFleet](w, write).Status
			w.require(3, status.Reason != "" && strings.Contains(status.Message, "no time for the expressions"),
				"%s has not read all instances, but the fleet says %q: %s", op.name, status.Reason, status.Message)
		case kind == v1alpha1.KindRecord:
			status := convert[v1alpha1.MaintenanceRecord](w, write).Status
			w.require(3, !strings.Contains(string(must(json.Marshal(status))), expr.ErrNoTime.Error()),
				"%s writes the record %s, although it had no time for its expressions", op.name, write.GetName())
			if partial && plan.Repairs(status.Run) {
				w.reached[reachedPartialRepairs] = 1
			}
		}
	}
}
