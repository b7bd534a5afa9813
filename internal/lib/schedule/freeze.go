package schedule

import (
	"fmt"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A Freeze is a span in which no run starts. It includes Start and excludes End.
type Freeze struct {
	Name string
	// Calendar names the calendar that has it. It is empty for a policy's own.
	Calendar   string
	Start, End time.Time
}

const midnightInUTC = "T00:00:00Z"

// ParseFreeze reads a freeze between two dates, both included, or two times.
func ParseFreeze(name, from, until string, zone *time.Location) (Freeze, error) {
	start, err := ParseInstant(from, zone)
	if err != nil {
		return Freeze{}, fmt.Errorf("from: %w", err)
	}
	end, err := ParseUntil(until, zone)
	if err != nil {
		return Freeze{}, fmt.Errorf("until: %w", err)
	}
	// Kustomize, and so Flux, writes a bare date as its midnight in UTC. Nobody can tell which was meant, so the freeze covers both.
	if date, may := strings.CutSuffix(from, midnightInUTC); may {
		if day, err := ParseInstant(date, zone); err == nil && day.Before(start) {
			start = day
		}
	}
	if date, may := strings.CutSuffix(until, midnightInUTC); may {
		if day, err := ParseUntil(date, zone); err == nil && day.After(end) {
			end = day
		}
	}
	if !end.After(start) {
		return Freeze{}, fmt.Errorf("cannot use the freeze %s: until (%s) must be later than from (%s)", quote(name), quote(until), quote(from))
	}
	return Freeze{Name: name, Start: start, End: end}, nil
}

// String names the freeze in a sentence.
func (f Freeze) String() string {
	words := "a freeze"
	if f.Name != "" {
		words = "the freeze " + text.Quote(f.Name)
	}
	if f.Calendar != "" {
		words += " of calendar " + f.Calendar
	}
	return words
}
