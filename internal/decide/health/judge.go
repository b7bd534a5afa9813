// Package health is the one judge of an instance's health. Read turns objects into signals, and Judge turns signals into a verdict.
package health

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Purpose is what a verdict is wanted for. It decides which evidence counts.
type Purpose int

// The purposes.
const (
	// BeforeRun is the evidence that must pass before a write. A run starts only on Healthy.
	BeforeRun Purpose = iota
	// ByConditions leaves out what a policy's own expressions say.
	ByConditions
	// AfterChange counts all evidence. At its deadline a run fails on Unhealthy, and is inconclusive on Unknown.
	AfterChange
	// InSoak counts Unhealthy against the target. Unknown is no proof, and no failure.
	InSoak
	// Recovery ends the phase Failed on Healthy.
	Recovery
)

var sources = map[Purpose][]plan.Source{
	BeforeRun:    {plan.FromFailure, plan.FromCondition, plan.FromCheck, plan.FromRunning},
	ByConditions: {plan.FromCondition},
	AfterChange: {plan.FromCondition, plan.FromCheck, plan.FromRunning, plan.FromMetric, plan.FromComposed, plan.FromArrival, plan.FromSmokeTest,
		plan.FromTask},
	InSoak:   {plan.FromFailure, plan.FromCondition, plan.FromCheck, plan.FromRunning, plan.FromMetric, plan.FromComposed},
	Recovery: {plan.FromCondition, plan.FromCheck, plan.FromRunning, plan.FromMetric, plan.FromComposed},
}

// Counts tells whether a purpose looks at a source.
func (p Purpose) Counts(source plan.Source) bool { return slices.Contains(sources[p], source) }

// Judge returns the signal that decides: the first Unhealthy one, or else the first Unknown one. Without either, its verdict is Healthy.
func Judge(signals []plan.Signal, p Purpose) plan.Signal {
	decisive := plan.Signal{Verdict: plan.Healthy}
	for _, signal := range signals {
		switch {
		case !p.Counts(signal.Source):
		case signal.Verdict == plan.Unhealthy:
			return signal
		case decisive.Verdict == plan.Healthy:
			decisive = signal
		}
	}
	return decisive
}

// Of judges an instance by what Select has read of it, and by its record.
func Of(item *plan.Item, p Purpose) plan.Signal {
	signal := Excuse(item, Judge(item.Facts.Health, p))
	switch failure := item.Status.Failure; {
	case failure == nil || !p.Counts(plan.FromFailure), p == InSoak && item.HookFailed():
	case !item.Inconclusive():
		return plan.Signal{Source: plan.FromFailure, Verdict: plan.Unhealthy, Message: failure.Cause}
	case signal.Verdict != plan.Unhealthy:
		return plan.Signal{Source: plan.FromFailure, Verdict: plan.Unknown, Message: failure.Cause}
	}
	return signal
}

// Excuse makes an objection Unknown while it may be an outage's, the work of another policy on an idle instance, or its tenant's wish.
func Excuse(item *plan.Item, signal plan.Signal) plan.Signal {
	if (item.Facts.InOutage || item.Facts.Neighbour != "" && !item.Changing()) && signal.Verdict != plan.Healthy {
		signal.Verdict, signal.Excused = plan.Unknown, true
	} else if item.Facts.ScaledToZero && signal.Verdict == plan.Unhealthy {
		signal.Verdict, signal.Message = plan.Unknown, signal.Message+", but it is scaled to zero"
	}
	return signal
}

// Is tells whether an instance has a verdict.
func Is(verdict plan.Verdict, item *plan.Item, p Purpose) bool { return Of(item, p).Verdict == verdict }

// Patience is how long an instance may be unhealthy after its run. It is as long as in a run where a restart is to be expected:
// while the change has yet to arrive, after someone has edited the spec, and while some of its pods serve.
func Patience(pol *policy.Policy, item *plan.Item, signal plan.Signal) time.Duration {
	if item.Record.Change.Unarrived && !pol.Verify.AssumeArrival || item.Facts.Edited || signal.Partial {
		return max(pol.Verify.StableFor, pol.Verify.Timeout)
	}
	return pol.Verify.StableFor
}
