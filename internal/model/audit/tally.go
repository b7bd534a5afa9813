package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const (
	// Day is the span of one entry of a tally.
	Day = 24 * time.Hour
	// maxDays covers a year and its audit, in 22 KiB.
	maxDays = 400
)

// Tallied is true of the kinds of run that take a slot and go into a history.
func Tallied(kind v1alpha1.RunKind) bool {
	return kind != v1alpha1.RunBackup && kind != v1alpha1.RunExternal
}

// DayOf names the day on which a time falls.
func DayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// StartOf is zero for a day that cannot be read.
func StartOf(day v1alpha1.TallyDay) time.Time {
	start, _ := time.Parse(time.DateOnly, day.Day)
	return start
}

// With is a day with one more run.
func With(day v1alpha1.TallyDay, run string) v1alpha1.TallyDay {
	sum, _ := strconv.ParseUint(day.Digest, 16, 64) // A day without a run has no digest.
	one, _ := strconv.ParseUint(names.Hash(run), 16, 64)
	day.Runs, day.Digest = day.Runs+1, fmt.Sprintf("%012x", sum^one)
	return day
}

// Count adds the run of a slot that is being freed. That write succeeds once, so no run is counted twice.
func Count(t *v1alpha1.Tally, slot v1alpha1.Slot, ended time.Time) {
	if !Tallied(slot.Kind) || t.Since.IsZero() || ended.Before(t.Since.Time) {
		return
	}
	at, known := find(t.Days, DayOf(ended))
	if !known {
		t.Days = slices.Insert(t.Days, at, v1alpha1.TallyDay{Day: DayOf(ended)})
	}
	t.Days[at] = With(t.Days[at], slot.ID)
	*t = last(*t, maxDays)
}

// SinceCreation is the part of a tally that can be trusted. A fleet that is back from a dump has not counted what ran after that dump.
func SinceCreation(t v1alpha1.Tally, created metav1.Time) v1alpha1.Tally {
	if !t.Since.IsZero() && t.Since.Before(&created) {
		first, _ := find(t.Days, DayOf(created.Time))
		t.Since, t.Days = created, t.Days[first:]
	}
	return t
}

// Excerpt is the last few days of a tally from before a midnight.
func Excerpt(t v1alpha1.Tally, midnight time.Time, days int) v1alpha1.Tally {
	end, _ := find(t.Days, DayOf(midnight))
	t.Days = t.Days[:end]
	return last(t, days)
}

func find(days []v1alpha1.TallyDay, day string) (int, bool) {
	return slices.BinarySearchFunc(days, day, func(d v1alpha1.TallyDay, day string) int { return cmp.Compare(d.Day, day) })
}

func last(t v1alpha1.Tally, days int) v1alpha1.Tally {
	if drop := len(t.Days) - days; drop > 0 {
		t.Since, t.Days = metav1.NewTime(StartOf(t.Days[drop-1]).Add(Day)), t.Days[drop:]
	}
	return t
}
