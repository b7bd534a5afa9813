// Package summary writes the weekly report of what was done, what failed, what is exposed and what comes next.
//
// It repeats no message of a record or a fleet, except for the name of a freeze. Those may name instances that a receiver does
// not get, or hold a setting's value.
package summary

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
)

// A Report is one Summary. Done, Failed and CalledOff are of the runs that ended in its period. The rest is as it stands at AsOf.
type Report struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	AsOf  time.Time `json:"asOf"`
	// Instances counts those that the policy maintains.
	Instances int `json:"instances"`

	Done      Section `json:"done"`
	Failed    Section `json:"failed"`
	CalledOff Section `json:"calledOff"`
	// Standing has the failures and the mistakes that still need a person, however old they are.
	Standing Section `json:"standing"`
	// Exposed has those that are known to be. It is nil where the policy has no advisories.
	Exposed *Section `json:"exposed,omitempty"`
	Next    Section  `json:"next"`
	// Unknown has the instances of which the other sections may lack something.
	Unknown Section `json:"unknown"`

	// Complete is true if the report is known to have every run of its period.
	Complete bool `json:"complete"`
	// ExposureKnown is true if Exposed is known to be all.
	ExposureKnown bool `json:"exposureKnown"`
	// Notes are about the report or the policy as a whole.
	Notes []string `json:"notes,omitempty"`
}

// A Section counts an instance once, in however many lines it is.
type Section struct {
	Instances int    `json:"instances"`
	Lines     []Line `json:"lines,omitempty"`
	// MoreLines counts those for which there was no room.
	MoreLines int `json:"moreLines,omitempty"`
}

// A Topic is what the instances of a line have in common.
type Topic struct {
	Kind v1alpha1.RunKind `json:"kind,omitempty"`
	// Target is a version or a revision, or the names of settings, or that of a task. Under Exposed it is the version that has the flaws.
	Target string `json:"target,omitempty"`
	// Reason is a run's outcome, a record's reason, or why something is not known.
	Reason string `json:"reason,omitempty"`
	// Freeze names the one that holds the instances, and its end.
	Freeze string `json:"freeze,omitempty"`

	// Advisory is the worst of Advisories, and Severity is its own.
	Advisory   string `json:"advisory,omitempty"`
	Severity   string `json:"severity,omitempty"`
	Advisories int    `json:"advisories,omitempty"`
}

// A Line is all the instances with one topic.
type Line struct {
	Topic
	// At is the earliest among them: a start under Next, a deadline under Exposed, and the time of the failure under Standing.
	At time.Time `json:"at,omitzero"`
	// Runs counts those that have ended.
	Runs      int `json:"runs,omitempty"`
	Instances int `json:"instances"`
	// Names are those of the first few.
	Names []string `json:"names,omitempty"`
}

// maxNames is the most that a line keeps.
const maxNames = 5

// Shortened is the report with at most so many lines in a section, and names in a line. Its counts stay whole.
func (r Report) Shortened(lines, names int) Report {
	if r.Exposed != nil {
		r.Exposed = new(*r.Exposed)
	}
	for _, s := range []*Section{&r.Done, &r.Failed, &r.CalledOff, &r.Standing, r.Exposed, &r.Next, &r.Unknown} {
		if s == nil {
			continue
		}
		kept := slices.Clone(s.Lines[:min(len(s.Lines), lines)])
		for i, line := range kept {
			kept[i].Names = line.Names[:min(len(line.Names), names)]
		}
		s.Lines, s.MoreLines = kept, s.MoreLines+len(s.Lines)-len(kept)
	}
	return r
}

// A fact is one thing about one instance. Its time may be zero.
type fact struct {
	Topic
	at time.Time
}

// A tally makes a section. It is given the instances in order, so it knows a repeat by the last name alone.
type tally struct {
	Section
	last  string
	lines map[lineKey]*tallied
}

// A lineKey keeps instances that have no date out of a line which gives one.
type lineKey struct {
	Topic
	dated bool
}

type tallied struct {
	place int
	last  string
}

func (t *tally) add(instance string, facts ...fact) {
	for _, f := range facts {
		t.line(instance, f)
	}
}

func (t *tally) addRun(instance string, topic Topic) { t.line(instance, fact{Topic: topic}).Runs++ }

func (t *tally) line(instance string, f fact) *Line {
	if t.lines == nil {
		t.lines = map[lineKey]*tallied{}
	}
	key := lineKey{f.Topic, !f.at.IsZero()}
	if t.lines[key] == nil {
		t.lines[key], t.Lines = &tallied{place: len(t.Lines)}, append(t.Lines, Line{Topic: f.Topic, At: f.at.UTC()})
	}
	seen := t.lines[key]
	line := &t.Lines[seen.place]
	if f.at.Before(line.At) {
		line.At = f.at.UTC()
	}
	if seen.last != instance {
		if seen.last, line.Instances = instance, line.Instances+1; len(line.Names) < maxNames {
			line.Names = append(line.Names, instance)
		}
	}
	if t.last != instance {
		t.last, t.Instances = instance, t.Instances+1
	}
	return line
}

// sorted puts first what should be left when the section is cut.
func (t *tally) sorted(order func(a, b Line) int) Section {
	slices.SortStableFunc(t.Lines, func(a, b Line) int { return cmp.Or(order(a, b), largest(a, b)) })
	return t.Section
}

func largest(a, b Line) int { return cmp.Compare(b.Instances, a.Instances) }

func soonest(a, b Line) int { return target.CompareDeadlines(a.At, b.At) }

func worst(a, b Line) int {
	return cmp.Or(advisory.CompareSeverity(a.Severity, b.Severity), soonest(a, b))
}
