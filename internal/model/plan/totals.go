package plan

import (
	"slices"
	"strconv"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// PhaseBounds are the upper ends of the buckets of a phase's duration, in seconds.
var PhaseBounds = []int64{10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600}

// Outcomes are all the ways in which a run ends.
var Outcomes = []v1alpha1.Outcome{v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeCancelled, v1alpha1.OutcomeBackupFailed, v1alpha1.OutcomeHookFailed, v1alpha1.OutcomeWriteRejected,
	v1alpha1.OutcomeSuperseded, v1alpha1.OutcomeReverted, v1alpha1.OutcomeRolledBack, v1alpha1.OutcomeFailed}

// RunKey is where Totals.Runs counts an outcome.
func RunKey(kind v1alpha1.RunKind, outcome v1alpha1.Outcome) string {
	return string(kind) + "/" + string(outcome)
}

// CountRun adds a run that has ended. A slot that was given back has none.
func CountRun(t *v1alpha1.Totals, run *v1alpha1.PastRun) {
	if run == nil {
		return
	}
	increase(&t.Runs, RunKey(run.Kind, run.Outcome))
	for _, span := range Spans(run.RunSummary, run.FinishedAt.Time) {
		seconds, d := max(int64(span.Until.Sub(span.From)/time.Second), 0), t.Phases[span.Phase]
		d.Count, d.Seconds = d.Count+1, d.Seconds+seconds
		if at, _ := slices.BinarySearch(PhaseBounds, seconds); at < len(PhaseBounds) {
			increase(&d.UpTo, strconv.FormatInt(PhaseBounds[at], 10))
		}
		if t.Phases == nil {
			t.Phases = map[v1alpha1.Phase]v1alpha1.Durations{}
		}
		t.Phases[span.Phase] = d
	}
}

// Cumulative is a histogram's buckets as Prometheus counts them.
func Cumulative(d v1alpha1.Durations) map[float64]uint64 {
	buckets, sum := map[float64]uint64{}, int64(0)
	for _, bound := range PhaseBounds {
		sum += d.UpTo[strconv.FormatInt(bound, 10)]
		buckets[float64(bound)] = uint64(max(sum, 0))
	}
	return buckets
}

func increase(counts *map[string]int64, key string) {
	if *counts == nil {
		*counts = map[string]int64{}
	}
	(*counts)[key]++
}
