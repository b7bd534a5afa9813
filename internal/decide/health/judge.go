// Package health is the one judge of an instance's health. Read turns objects into signals, and Judge turns signals into a verdict.
package health

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Purpose is what a verdict is wanted for. It decides which evidence counts.
type Purpose int

// The purposes.
const (
	// BeforeRun leaves out the checks, because a check may be written for the new version. A run starts only on Healthy.
	BeforeRun Purpose = iota
	// AfterChange counts all evidence. A run that is not Healthy at its deadline fails.
	AfterChange
	// InSoak counts Unhealthy against the target. Unknown is no proof, and no failure.
	InSoak
	// Recovery ends the phase Failed on Healthy.
	Recovery
)

var sources = map[Purpose][]plan.Source{
	BeforeRun:   {plan.FromFailure, plan.FromCondition},
	AfterChange: {plan.FromCondition, plan.FromCheck, plan.FromRunning, plan.FromComposed, plan.FromSmokeTest},
	InSoak:      {plan.FromFailure, plan.FromCondition, plan.FromCheck},
	Recovery:    {plan.FromCondition, plan.FromCheck, plan.FromRunning},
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
	if failure := item.Status.Failure; failure != nil && p.Counts(plan.FromFailure) {
		return plan.Signal{Source: plan.FromFailure, Verdict: plan.Unhealthy, Message: failure.Cause}
	}
	return Judge(item.Facts.Health, p)
}

// Is tells whether an instance has a verdict.
func Is(verdict plan.Verdict, item *plan.Item, p Purpose) bool { return Of(item, p).Verdict == verdict }
