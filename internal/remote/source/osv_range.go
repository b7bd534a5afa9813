package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// An osvRange is a timeline of events. No library evaluates one for us: the schema's own Go module has only types, and
// the evaluations of osv-scanner and govulncheck are internal packages. They also take no image's tag, and never answer "unknown".
type osvRange struct {
	Type   string     `json:"type"`
	Events []osvEvent `json:"events"`
}

type osvEvent struct {
	Introduced   string `json:"introduced"`
	Fixed        string `json:"fixed"`
	LastAffected string `json:"last_affected"`
	Limit        string `json:"limit"`
}

type osvStep struct {
	osvEvent
	at version.Bound
}

// beginning is the schema's word for what comes before every version.
const beginning = "0"

func compareSteps(a, b osvStep) int {
	switch first, second := a.Introduced == beginning, b.Introduced == beginning; {
	case first && second:
		return 0
	case first:
		return -1
	case second:
		return 1
	}
	return version.CompareBounds(a.at, b.at)
}

// timeline sorts the events, which feeds do not. Of the limits only the highest counts. It is empty if there is none.
func (r osvRange) timeline() (steps []osvStep, limit string, readable bool) {
	var highest version.Bound
	var builtIn *version.Pattern
	unlimited := false
	for _, event := range r.Events {
		typed := cmp.Or(event.Introduced, event.Fixed, event.LastAffected, event.Limit)
		at, err := builtIn.ParseBound(typed, r.Type == "SEMVER")
		switch {
		case typed != event.Introduced+event.Fixed+event.LastAffected+event.Limit:
			return nil, "", false // The schema allows an event only one of them.
		case strings.Contains(event.Limit, "*"):
			unlimited = true
		case err != nil:
			return nil, "", false
		case event.Limit == "":
			steps = append(steps, osvStep{event, at})
		case limit == "" || version.CompareBounds(at, highest) > 0:
			highest, limit = at, event.Limit
		}
	}
	if unlimited {
		limit = ""
	}
	slices.SortStableFunc(steps, compareSteps)
	return steps, limit, r.Type == "SEMVER" || r.Type == "ECOSYSTEM"
}

// pairs has the versions that the schema's evaluation finds, as ranges with a start and an end.
func (r osvRange) pairs() (ranges []advisory.Range, readable bool) {
	steps, limit, readable := r.timeline()
	var start osvStep
	open := false
	for i := range steps {
		// The schema does not order the events of one version, so they stay as they are listed.
		// But the fix of an earlier range comes first, or it would also end the range that begins there.
		if open && steps[i].Introduced != "" && compareSteps(start, steps[i]) < 0 {
			if at := slices.IndexFunc(steps[i:], func(s osvStep) bool { return s.Fixed != "" && compareSteps(s, steps[i]) == 0 }); at > 0 {
				steps[i], steps[i+at] = steps[i+at], steps[i]
			}
		}
		switch s := steps[i]; {
		case s.Introduced != "" && !open:
			ranges, start, open = append(ranges, advisory.Range{Limit: limit, Semver: r.Type == "SEMVER"}), s, true
			if s.Introduced != beginning {
				ranges[len(ranges)-1].Introduced = s.Introduced
			}
		case s.Introduced == "" && open:
			ranges[len(ranges)-1].Fixed, ranges[len(ranges)-1].LastAffected, open = s.Fixed, s.LastAffected, false
		}
	}
	return ranges, readable && len(ranges) > 0
}
